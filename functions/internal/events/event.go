package events

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const atTarget = 2 // the only phase that an event passes through

// event is an Event, or one of a subclass.
type event struct {
	kind                          string
	bubbles, cancelable, composed bool
	trusted                       bool
	details                       map[string]goja.Value // the subclass's

	target, current goja.Value // current is set only during a dispatch
	passive         bool       // the running listener may not cancel
	cancelled       bool
	stopped, halted bool // halted skips this phase's remaining listeners too
}

func (e *event) cancel() { e.cancelled = e.cancelled || e.cancelable && !e.passive }

func (a *API) newEvent(call js.Call) *event {
	r, init := a.realm, call.Argument(1)
	return &event{
		kind:       r.Text(call, 0),
		bubbles:    r.Flag(init, "bubbles"),
		cancelable: r.Flag(init, "cancelable"),
		composed:   r.Flag(init, "composed"),
	}
}

func (a *API) eventClass(name string) *js.Class[event] {
	c := js.NewClass(a.realm, name, a.newEvent)
	for phase, label := range []string{"NONE", "CAPTURING_PHASE", "AT_TARGET", "BUBBLING_PHASE"} {
		a.constant(c.Constructor, label, phase)
	}
	c.Getter("type", func(e *event) any { return e.kind })
	c.Getter("bubbles", func(e *event) any { return e.bubbles })
	c.Getter("cancelable", func(e *event) any { return e.cancelable })
	c.Getter("composed", func(e *event) any { return e.composed })
	c.Getter("isTrusted", func(e *event) any { return e.trusted })
	c.Getter("timeStamp", func(*event) any { return 0 }) // as on Cloudflare
	c.Getter("target", func(e *event) any { return e.target })
	c.Getter("srcElement", func(e *event) any { return e.target })
	c.Getter("currentTarget", func(e *event) any { return e.current })
	c.Getter("defaultPrevented", func(e *event) any { return e.cancelled })
	c.Getter("eventPhase", func(e *event) any {
		if e.current == nil {
			return 0
		}
		return atTarget
	})
	c.Property("returnValue", func(e *event) any { return !e.cancelled }, func(e *event, value goja.Value) {
		if !value.ToBoolean() {
			e.cancel()
		}
	})
	c.Property("cancelBubble", func(e *event) any { return e.stopped }, func(e *event, value goja.Value) {
		e.stopped = e.stopped || value.ToBoolean()
	})
	c.Method("composedPath", func(e *event, _ js.Call) goja.Value {
		if e.current == nil {
			return a.realm.NewArray()
		}
		return a.realm.NewArray(e.current)
	})
	c.Action("preventDefault", func(e *event, _ js.Call) { e.cancel() })
	c.Action("stopPropagation", func(e *event, _ js.Call) { e.stopped = true })
	c.Action("stopImmediatePropagation", func(e *event, _ js.Call) { e.stopped, e.halted = true, true })
	return c
}

// detail is a read-only property that a subclass of Event takes from its init.
type detail struct {
	name     string
	fallback goja.Value
}

// subclass defines a global class of events that carry details.
func (a *API) subclass(name string, details ...detail) func() *js.Class[event] {
	return js.Global(a.realm, name, func(name string) *js.Class[event] {
		c := js.NewClass(a.realm, name, func(call js.Call) *event {
			e := a.newEvent(call)
			e.details = map[string]goja.Value{}
			for _, d := range details {
				e.details[d.name] = a.realm.Option(call.Argument(1), d.name)
			}
			return e
		})
		for _, d := range details {
			c.Getter(d.name, func(e *event) any {
				if value := e.details[d.name]; value != nil {
					return value
				}
				return d.fallback
			})
		}
		return c.Extend(a.events())
	})
}
