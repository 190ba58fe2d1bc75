package webapi

import (
	"net/http"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// fetch sends a request to the server, which decides where it may go.
func (s *Scope) fetch(call js.Call) goja.Value {
	t := s.Task()
	return s.Promise(func(settle js.Settle) {
		r := s.newRequest(call)
		m := &wire.Request{Method: r.method, URL: r.url, Header: r.headers.snapshot()}
		s.Must(m.Check())
		m.Body = s.export(t, r.body)

		var answer wire.Response
		t.Call(wire.CallFetch, m, &answer, func(err error) {
			settle(func() goja.Value {
				s.Must(err)
				fetched := &response{status: answer.Status, statusText: http.StatusText(answer.Status), url: r.url}
				fetched.headers = &headers{fields: answer.Header, immutable: true}
				if !hasNoBody(answer.Status) {
					fetched.body = newStream(t.Import(answer.Body))
				}
				return s.responses().Wrap(fetched)
			})
		})
	})
}
