package webapi

import (
	"net/http"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// fetch sends a request to the server, which decides where it may go.
func (s *Scope) fetch(call js.Call) goja.Value {
	t := s.Task()
	return s.Promise(func(settle js.Settle) {
		r := s.newRequest(call)
		m := &wire.Request{Method: r.method, URL: r.url, Header: r.headers.snapshot()}
		s.Must(m.Check())
		forget := func() {}
		if r.signal != nil {
			if reason := r.signal.Reason(); reason != nil {
				panic(reason)
			}
			forget = r.signal.OnAbort(func(reason goja.Value) { settle(func() goja.Value { panic(reason) }) })
		}
		m.Body = s.export(t, r.body)

		var answer wire.Response
		t.Call(wire.CallFetch, m, &answer, func(err error) {
			forget()
			settle(func() goja.Value {
				s.Must(err)
				return s.fetched(r, &answer, t.Import(answer.Body))
			})
		})
	})
}

func (s *Scope) fetched(r *request, answer *wire.Response, source loop.Source) goja.Value {
	fetched := &response{status: answer.Status, statusText: http.StatusText(answer.Status), url: r.url}
	fetched.headers = &headers{fields: answer.Header, immutable: true}
	switch {
	case source == nil || hasNoBody(answer.Status):
	case r.signal != nil && r.signal.Reason() != nil: // too late for anyone to read it
		source.Cancel()
	default:
		fetched.body = newBody(source)
	}
	return s.responses().Wrap(fetched)
}
