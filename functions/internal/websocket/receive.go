package websocket

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

func (s *Socket) accept(call js.Call) {
	if s.use == accepted && s.url == "" {
		return
	}
	s.requireUnused("accept() this WebSocket")
	if option := s.api.realm.Option(call.Argument(0), "allowHalfOpen"); option != nil {
		s.halfOpen = option.ToBoolean()
	}
	s.become(accepted)
}

// become gives the socket its use. An end listens only once the other has a use
// too, so that a pair which goes nowhere keeps no request or object alive.
func (s *Socket) become(use use) {
	s.use = use
	switch peer := s.peer; {
	case peer == nil:
		s.listen()
	case peer.use != unused:
		s.peer, peer.peer = nil, nil
		s.listen()
		peer.listen()
	}
}

func (s *Socket) listen() {
	if s.use == accepted {
		s.await(nil, s.task.Retain())
	}
}

// await asks for one piece at a time, which is what holds a fast sender back.
func (s *Socket) await(partial []byte, release func()) {
	var piece wire.SocketMessage
	s.task.Listen(wire.CallNextMessage, new(s.ref()), &piece, func(err error) {
		m := piece.Message
		if err != nil {
			m = wspipe.Message{Kind: wspipe.Broken, Code: wspipe.CodeFailed, Data: []byte(err.Error())}
		} else if partial != nil {
			m.Data = append(partial, m.Data...)
		}
		if piece.More {
			s.await(m.Data, release)
			return
		}
		if s.task.Renew(); m.Kind.Last() {
			release()
			s.announceEnd(m)
			return
		}
		s.await(nil, release)
		s.FireMessage(s.api.dataOf(m, s.asBlob))
	})
}

func (a *API) dataOf(m wspipe.Message, asBlob bool) goja.Value {
	switch {
	case m.Kind == wspipe.Text:
		return a.realm.ToValue(string(m.Data))
	case asBlob:
		return a.blobs.New(m.Data)
	case m.Data == nil: // which goja would take for a detached buffer
		m.Data = []byte{}
	}
	return a.realm.NewBuffer(m.Data)
}

func (s *Socket) announceEnd(m wspipe.Message) {
	s.gotClose, s.broken = true, m.Kind == wspipe.Broken
	if !s.broken && !s.sentClose && !s.halfOpen {
		s.sendClose(m)
	}
	if m.Failure() {
		s.FireError(string(m.Data))
	}
	s.FireClose(m.Code, string(m.Data), m.Kind == wspipe.Close)
}
