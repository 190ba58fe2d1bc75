package webapi

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// RequestHead returns the head of a Request, or of the GET that a URL stands for.
func (s *Scope) RequestHead(value goja.Value) *wire.Request {
	r := js.As[request](s.Realm, value)
	if r == nil {
		r = s.newRequest(js.Call{Arguments: []goja.Value{value}})
	}
	return &wire.Request{Method: r.method, URL: r.url, Header: r.headers.snapshot()}
}

// ResponseHead returns the head of a Response, or nil for any other value.
func (s *Scope) ResponseHead(value goja.Value) *wire.Response {
	r := js.As[response](s.Realm, value)
	if r == nil {
		return nil
	}
	return r.head()
}

func (r *response) head() *wire.Response {
	return &wire.Response{Status: r.status, StatusText: r.statusText, Header: r.headers.snapshot(), Encoded: r.manual}
}

// Received makes a Response that cannot be changed, like a fetched one.
func (s *Scope) Received(head *wire.Response, body loop.Source) goja.Value {
	return s.responses().Wrap(received(head, body))
}

// ResponseHeader returns a header of a Response, which is empty if it is
// missing. ok is false if value is not a Response.
func (s *Scope) ResponseHeader(value goja.Value, name string) (text string, ok bool) {
	r := js.As[response](s.Realm, value)
	if r == nil {
		return "", false
	}
	return strings.Join(r.headers.values(strings.ToLower(name)), ", "), true
}

func received(m *wire.Response, body loop.Source) *response {
	r := &response{status: m.Status, statusText: cmp.Or(m.StatusText, http.StatusText(m.Status))}
	r.headers, r.body = &headers{fields: m.Header, immutable: true}, newBody(body)
	return r
}
