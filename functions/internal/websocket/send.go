package websocket

import (
	"bytes"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

func (s *Socket) send(call js.Call) {
	r := s.api.realm
	m := s.api.messageOf(call)
	switch {
	case s.sentClose:
		panic(r.NewTypeError("Can't call WebSocket send() after close()."))
	case len(m.Data) > wspipe.MessageBytes:
		panic(r.NewError("RangeError", "a WebSocket message may have at most %d MiB", wspipe.MessageBytes>>20))
	case s.broken, s.use == released:
	default:
		s.requireAccepted()
		s.post(m)
	}
}

func (a *API) messageOf(call js.Call) wspipe.Message {
	data, ok := a.realm.Bytes(call.Argument(0))
	if ok {
		return wspipe.Message{Kind: wspipe.Binary, Data: bytes.Clone(data)} // it may wait at the output gate
	}
	if data, ok = a.blobs.Bytes(call.Argument(0)); ok {
		return wspipe.Message{Kind: wspipe.Binary, Data: data}
	}
	return wspipe.Message{Kind: wspipe.Text, Data: []byte(a.realm.Text(call, 0))}
}

func (s *Socket) requireAccepted() {
	switch r := s.api.realm; s.use {
	case connecting:
		panic(r.NewTypeError("The WebSocket is still connecting: wait for its open event."))
	case unused:
		panic(r.NewTypeError("You must call one of accept() or state.acceptWebSocket() on this WebSocket before sending messages."))
	default:
		s.requireOwner()
	}
}

func (s *Socket) post(m wspipe.Message) {
	for _, piece := range wire.Pieces(s.id, m) {
		s.task.Send(wire.SocketSend, 0, piece)
	}
}

func (s *Socket) close(call js.Call) {
	m := s.api.closeOf(call)
	switch {
	case s.sentClose, s.broken, s.use == released:
	case s.use == connecting:
		s.requireOwner()
		s.sentClose = true
		s.task.Call(wire.CallAbortFetch, &s.ticket, nil, func(error) {})
	default:
		s.requireAccepted()
		s.sendClose(m)
	}
}

func (a *API) closeOf(call js.Call) wspipe.Message {
	m := wspipe.Message{Kind: wspipe.Close, Code: wspipe.CodeNone}
	code, reason := call.Argument(0), call.Argument(1)
	if !goja.IsUndefined(reason) {
		m.Data = []byte(a.realm.Text(call, 1))
	}
	switch {
	case !goja.IsUndefined(code):
		if m.Code = int(code.ToInteger()); !wspipe.Sendable(m.Code) {
			panic(a.events.Exception("InvalidAccessError", "Invalid WebSocket close code: %d.", m.Code))
		}
	case !goja.IsUndefined(reason):
		panic(a.events.Exception("InvalidAccessError", "A WebSocket's close reason needs a code."))
	}
	if len(m.Data) > wspipe.ReasonBytes {
		panic(a.events.Exception("SyntaxError", "A WebSocket's close reason may have at most %d bytes as UTF-8.", wspipe.ReasonBytes))
	}
	return m
}

func (s *Socket) sendClose(m wspipe.Message) {
	s.sentClose = true
	s.post(m)
}
