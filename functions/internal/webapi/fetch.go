package webapi

import (
	"errors"
	"net/http"
	"strings"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/websocket"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// fetching is one call of fetch, through all of its redirects.
type fetching struct {
	*Scope
	task    *loop.Task
	binding string
	request *request
	settle  js.Settle
	via     Carrier
	forget  func() // the signal, which in a Durable Object nothing else would

	ticket    wire.Ticket // of the latest hop
	redirects int
	spare     loop.Source // the request's body again, for a redirect
	streamed  bool        // the body could be sent only once
	answer    *response
}

func (s *Scope) fetch(call js.Call) goja.Value { return s.Fetch("", nil, call) }

// Fetch sends a request, with any props, to a binding, or with the name "" to the
// network. The server decides where it may go.
func (s *Scope) Fetch(binding string, props []byte, call js.Call) goja.Value {
	t := s.Task()
	return s.FetchVia(binding, call, func(m *wire.Subrequest, answer *wire.Response, done func(error)) {
		m.Props = props
		t.Call(wire.CallFetch, m, answer, done)
	})
}

// Carrier sends one hop of a fetch, and fills in its answer. An error with a
// method Thrown() goja.Value rejects the fetch with what that returns.
type Carrier func(m *wire.Subrequest, answer *wire.Response, done func(error))

type thrower interface {
	error
	Thrown() goja.Value
}

// FetchVia is Fetch for a binding that has its own way to the server.
func (s *Scope) FetchVia(binding string, call js.Call, via Carrier) goja.Value {
	t := s.Task()
	return s.Promise(func(settle js.Settle) {
		r := s.newRequest(call)
		f := &fetching{Scope: s, task: t, binding: binding, request: r, settle: settle, via: via, forget: func() {}}
		if reason := f.aborted(); reason != nil {
			panic(reason)
		}
		if binding == "" && strings.HasPrefix(r.url, dataScheme) {
			settle(func() goja.Value { return s.responses().Wrap(s.dataResponse(r)) })
			return
		}
		if r.cache != "" && !r.headers.fields.Has("cache-control") {
			r.headers.fields.Add("cache-control", "no-cache")
			r.headers.fields.Set("pragma", "no-cache")
		}
		f.send(s.take(r.body))
		if r.signal != nil {
			f.forget = r.signal.OnAbort(f.abort)
		}
	})
}

func (f *fetching) aborted() goja.Value {
	if f.request.signal == nil {
		return nil
	}
	return f.request.signal.Reason()
}

func (f *fetching) abort(reason goja.Value) {
	f.task.Call(wire.CallAbortFetch, &f.ticket, nil, func(error) {})
	if f.answer == nil {
		f.settle(func() goja.Value { panic(reason) })
	} else if f.answer.body != nil {
		f.failBody(f.answer.body, reason)
	}
}

func (f *fetching) send(body loop.Source) {
	r, t := f.request, f.task
	f.ticket.ID = t.NextID()
	m := &wire.Subrequest{Ticket: f.ticket, Raw: r.rawAnswer}
	m.Method, m.URL, m.Header, m.Binding = r.method, r.url, r.headers.snapshot(), f.binding
	if f.binding != "" {
		if m.CF = f.copyCF(r.cf).json; len(m.CF) > limits.HeaderBytes {
			panic(f.NewTypeError("cf is larger than %d KiB as JSON", limits.HeaderBytes>>10))
		}
	}
	f.Must(m.Check())
	spare, replayable := loop.Replay(body)
	f.spare, f.streamed = spare, !replayable
	var err error
	m.Body, err = t.Export(body)
	f.Must(err)

	var answer wire.Response
	f.via(m, &answer, func(err error) {
		thrown := f.Try(func() {
			if own, ok := errors.AsType[thrower](err); ok {
				panic(own.Thrown())
			}
			f.Must(err)
			f.receive(&answer, t.Import(answer.Body))
		})
		if thrown != nil {
			f.forget()
			f.settle(func() goja.Value { panic(thrown.Value()) })
		}
	})
}

func (f *fetching) receive(answer *wire.Response, body loop.Source) {
	location, moved := answer.Header.Lookup("location")
	moved = moved && isRedirect(answer.Status) && f.request.redirect == "follow"
	var socket *websocket.Socket
	if answer.Status == http.StatusSwitchingProtocols && f.aborted() == nil {
		socket, body = f.WebSockets.Import(f.task, answer.Body), nil
	}
	if body != nil && (moved || hasNoBody(answer.Status) || f.aborted() != nil) {
		body.Cancel()
		body = nil
	}
	switch {
	case f.aborted() != nil:
	case moved:
		f.follow(answer.Status, location)
	default:
		f.answer, f.spare = received(answer, body), nil
		f.answer.url, _, _ = strings.Cut(f.request.url, "#")
		f.answer.redirected, f.answer.manual = f.redirects > 0, f.request.rawAnswer
		if f.answer.socket = socket; body == nil {
			f.forget()
		} else {
			f.answer.body.read = f.forget
		}
		f.settle(func() goja.Value { return f.responses().Wrap(f.answer) })
	}
}
