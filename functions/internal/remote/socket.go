package remote

import (
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/wspipe"
)

// socket joins the end of a pipe here to the end of one on the other side. Messages
// cross as they are, so a socket that breaks is not mistaken for one that closes.
type socket struct {
	link   *link
	id     uint64
	end    *wspipe.End
	closes atomic.Int32 // that have crossed, one each way
}

func (l *link) newSocket(id uint64, end *wspipe.End) *socket {
	s := &socket{link: l, id: id, end: end}
	l.add(id, s)
	return s
}

func (s *socket) listen() {
	s.end.Listen(func(m wspipe.Message) {
		w := newFrame(kindMessage, s.id)
		w.Uint(uint64(m.Kind))
		w.Int(int64(m.Code))
		w.Bytes(m.Data)
		s.link.send(w)
		s.crossed(m)
	})
}

// take may hold up the link, which by now carries nothing else.
func (s *socket) take(f *frame) {
	m := wspipe.Message{Kind: wspipe.Kind(f.AtMost(uint64(wspipe.Broken))), Code: int(f.Int()), Data: f.Bytes()}
	if f.Err() == nil {
		s.end.Relay(m)
		s.crossed(m)
	}
}

func (s *socket) crossed(m wspipe.Message) {
	if m.Kind == wspipe.Broken || m.Kind == wspipe.Close && s.closes.Add(1) == 2 {
		_ = s.end.Close() // it cannot fail
		s.link.drop(s.id)
	}
}

// cut tells a client to connect again, and an object that its client has gone.
func (s *socket) cut() {
	if s.link.opener() {
		s.end.Send(wspipe.Message{Kind: wspipe.Broken, Code: wspipe.CodeRestart, Data: []byte("the Durable Object's node was lost")}, false)
	}
	_ = s.end.Close() // it cannot fail
}
