package events

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// handler is a property such as onabort. It keeps its place among the
// listeners until it is cleared.
type handler struct {
	callback goja.Value
	relay    identity // the listener that calls it
}

func (a *API) defineHandler(c *js.Class[target], kind string) {
	c.Property("on"+kind, func(t *target) any {
		if h := t.handlers[kind]; h != nil {
			return h.callback
		}
		return nil
	}, func(t *target, callback goja.Value) { a.setHandler(t, kind, callback) })
}

func (a *API) setHandler(t *target, kind string, callback goja.Value) {
	callable := js.IsFunction(callback)
	switch h := t.handlers[kind]; {
	case h != nil && callable:
		h.callback = callback
	case h != nil:
		delete(t.handlers, kind)
		t.remove(h.relay)
	case callable:
		h = &handler{callback: callback}
		h.relay = identity{kind: kind, callback: a.realm.Function("on"+kind, func(call js.Call) goja.Value {
			return a.realm.Invoke(h.callback, call.This, call.Argument(0))
		})}
		if t.handlers == nil {
			t.handlers = map[string]*handler{}
		}
		t.handlers[kind] = h
		t.add(&listener{identity: h.relay})
	}
}
