package webapi

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Incoming makes the Request that a fetch handler is given.
func (s *Scope) Incoming(t *loop.Task, m *wire.Request) goja.Value {
	body := t.Import(m.Body)
	if body == nil && m.Header.Has("content-length") {
		body = loop.Bytes(nil) // an empty upload is a stream too, or KV would store "null" for it
	}
	return s.requests().Wrap(&request{
		message:  message{headers: &headers{fields: m.Header, immutable: true}, body: newBody(body), cf: properties{json: m.CF}},
		method:   m.Method,
		url:      m.URL,
		redirect: "manual",
		bucket:   m.Bucket,
	})
}

// Respond answers the current request with what its handler returned.
func (s *Scope) Respond(answer goja.Value) {
	t := s.Task()
	t.Respond(s.Answer(t, answer))
}

// Answer spends what a fetch handler returned, and prepares it for the server.
func (s *Scope) Answer(t *loop.Task, answer goja.Value) *wire.Response {
	r := js.As[response](s.Realm, answer)
	if r == nil {
		panic(s.NewTypeError("the fetch handler did not return a Response"))
	}
	m := r.head()
	s.Must(m.Check())
	if r.socket != nil {
		m.Body = r.socket.Export()
	} else {
		m.Body = s.export(t, r.body)
	}
	return m
}
