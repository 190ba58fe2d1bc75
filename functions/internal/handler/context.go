package handler

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/clone"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// event is the state behind a handler's ctx, its controller, or a listener's event.
type event struct {
	task    *loop.Task
	request goja.Value    // of a fetch event
	trigger *wire.Trigger // of a scheduled one
	entry   wire.Entry
	props   goja.Value // once it is asked for

	dispatching bool       // listeners are being called
	answer      goja.Value // given to respondWith
}

func (h *Handlers) contextClass(name string) *js.Class[event] {
	c := js.NewClass[event](h.scope.Realm, name, nil)
	c.Action("passThroughOnException", passThrough)
	c.Action("waitUntil", h.waitUntil)
	c.Getter("exports", func(*event) any { return h.Loopbacks() })
	c.Getter("props", func(e *event) any {
		if e.props == nil {
			e.props = h.propsOf(e.entry)
		}
		return e.props
	})
	return c
}

func (h *Handlers) propsOf(entry wire.Entry) goja.Value {
	switch s := h.scope; {
	case len(entry.Props) == 0:
		return s.NewObject()
	case entry.Cloned:
		return clone.Decode(s.Realm, entry.Props)
	default:
		return s.JSON("parse", s.ToValue(string(entry.Props)))
	}
}

func (h *Handlers) controllerClass(name string) *js.Class[event] {
	c := js.NewClass[event](h.scope.Realm, name, nil)
	c.Getter("cron", func(e *event) any { return h.triggerOf(e).Cron })
	c.Getter("scheduledTime", func(e *event) any { return h.triggerOf(e).Time })
	c.Getter("type", func(*event) any { return scheduled })
	c.Action("noRetry", noRetry)
	return c
}

func (h *Handlers) triggerOf(e *event) *wire.Trigger {
	if e.trigger == nil {
		panic(h.scope.NewTypeError("Illegal invocation: this is not a scheduled event"))
	}
	return e.trigger
}

// noRetry has nothing to do: a scheduled event is never retried.
func noRetry(*event, js.Call) {}

func passThrough(e *event, _ js.Call) { e.task.PassThrough = true }

func (h *Handlers) waitUntil(e *event, call js.Call) {
	if h.scope.Task() != e.task {
		panic(h.scope.NewTypeError("waitUntil was called on the context of a different request"))
	}
	h.extend(e.task, call.Argument(0))
}

// extend keeps a task going until work settles, however its handler fares.
func (h *Handlers) extend(t *loop.Task, work goja.Value) {
	release := t.Hold()
	h.scope.Await(work, func(ok bool, result goja.Value) {
		if release(); !ok {
			h.loop.Report("waitUntil", result)
		}
	})
}
