package websocket

import (
	"sync"
	"time"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/wspipe"
)

// Deliver gives an event to the handler that an object has for it. next asks the
// server for the socket's next event. As on Cloudflare that does not wait for the
// handler to settle, unless too many have not.
func (r *Roster) Deliver(object *goja.Object, event *wire.SocketEvent, next func()) {
	source := r.task.Import(event.Data)
	if event.Stale {
		source.Cancel()
		next()
		return
	}
	s := r.revive(&event.Socket)
	deliver := func(data []byte, err error) {
		m := wspipe.Message{Kind: event.Kind, Code: event.Code, Data: data}
		if err != nil {
			m = wspipe.Message{Kind: wspipe.Broken, Code: wspipe.CodeFailed, Data: []byte(err.Error())}
		}
		next := sync.OnceFunc(next)
		if m.Kind.Last() { // the server answers a Close that the handler does not
			s.gotClose, s.broken = true, m.Kind == wspipe.Broken
			r.api.realm.WhenIdle(func() { delete(r.known, s.id) })
		}
		if s.handlers++; s.handlers < limits.SocketHandlers || m.Kind.Last() {
			r.api.realm.WhenIdle(next)
		}
		name, args := r.handlerOf(s, m)
		r.run(object, name, args, event.Timeout, func() {
			s.handlers--
			r.api.realm.WhenIdle(next)
		})
	}
	loop.ReadAll(source, deliver)
}

func (r *Roster) handlerOf(s *Socket, m wspipe.Message) (name string, args []goja.Value) {
	realm := r.api.realm
	switch {
	case !m.Kind.Last():
		return "webSocketMessage", []goja.Value{s.Object, r.api.dataOf(m, false)}
	case m.Failure():
		return "webSocketError", []goja.Value{s.Object, realm.NewError("Error", "%s", m.Data)}
	}
	return "webSocketClose", []goja.Value{s.Object, realm.ToValue(m.Code), realm.ToValue(string(m.Data)), realm.ToValue(m.Kind == wspipe.Close)}
}

// run calls a handler, if the object has it, and keeps the object awake until it settles or times out.
func (r *Roster) run(object *goja.Object, name string, args []goja.Value, timeout time.Duration, over func()) {
	realm, release := r.api.realm, r.task.Retain()
	var timer int64
	finish := sync.OnceFunc(func() {
		r.task.ClearTimer(timer)
		release()
		over()
	})
	if timeout > 0 {
		timer, _ = r.task.SetTimer(timeout, false, finish) // past the limit on timers there is no timeout
	}
	result := goja.Undefined()
	if thrown := realm.Try(func() {
		if handler := realm.Option(object, name); handler != nil {
			result = realm.Invoke(handler, object, args...)
		}
	}); thrown != nil {
		r.api.events.Report(name, thrown.Value())
	}
	realm.Await(result, func(ok bool, reason goja.Value) {
		if finish(); !ok {
			r.api.events.Report(name, reason)
		}
	})
}
