package host

import (
	"context"
	"errors"
	"time"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// An event that finds its object overloaded is tried again, since it has no caller to tell.
const (
	overloadPause = 100 * time.Millisecond
	overloadTries = 300
)

// socketEvent is a message of a socket in an object's roster.
type socketEvent struct {
	wspipe.Message
	roster *roster
	member *member
}

// receive gives the object a message, waking it unless the roster can answer.
func (r *roster) receive(m *member, message wspipe.Message) {
	if r.intercept(m, message) {
		return
	}
	r.events <- struct{}{}
	defer func() { <-r.events }()
	if r.visit(&socketEvent{message, r, m}) != nil {
		r.expel(m, wspipe.CodeFailed, "the Durable Object could not take a message")
	} else if message.Kind.Last() {
		r.remove(m)
	}
}

// intercept reports whether a message is dealt with, and so not for the object.
func (r *roster) intercept(m *member, message wspipe.Message) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m.ended {
		return true
	}
	if !r.settings.Auto || message.Kind != wspipe.Text || string(message.Data) != r.settings.Request {
		return false
	}
	if m.record.Answered = time.Now().UnixMilli(); m.sending {
		m.owed++
	} else {
		r.autoRespond(m)
	}
	return true
}

func (r *roster) autoRespond(m *member) {
	m.end.Send(wspipe.Message{Kind: wspipe.Text, Data: []byte(r.settings.Response)}, false)
}

func (r *roster) visit(e *socketEvent) error {
	for tries := 1; ; tries++ {
		wait, err := r.object.Visit(context.Background(), e)
		if err == nil {
			err = wait()
		}
		if fault, ok := errors.AsType[*wire.Fault](err); !ok || !fault.Overloaded || tries == overloadTries {
			return err
		}
		time.Sleep(overloadPause)
	}
}

// frame reads the record only now, when an earlier instance can no longer change it.
func (e *socketEvent) frame(x *Exchange) (wire.Kind, wire.Message) {
	m := &wire.SocketEvent{Kind: e.Kind, Code: e.Code, Data: wire.Body{Place: wire.Inline, Data: e.Data}}
	if len(e.Data) > wire.ChunkBytes {
		m.Data = x.lend(&handle{body: web.NewBuffer(e.Data), length: int64(len(e.Data))})
	}
	e.roster.mu.Lock()
	defer e.roster.mu.Unlock()
	m.Socket, m.Timeout, m.Stale = e.member.record, e.roster.settings.Timeout, e.member.ended
	e.member.ended = e.member.ended || e.Kind.Last()
	return wire.VisitSocket, m
}

func (e *socketEvent) accept(*Exchange, []byte) error { return nil }
func (e *socketEvent) discard()                       {}

func (e *socketEvent) describe() invoke.TraceEvent {
	kind := "message"
	if e.Failure() {
		kind = "error"
	} else if e.Kind.Last() {
		kind = "close"
	}
	return invoke.TraceEvent{WebSocket: &invoke.TraceWebSocket{Type: kind}}
}
