package events

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// Emitter is an EventTarget whose events come from another API, such as a WebSocket.
type Emitter struct {
	Object *goja.Object

	api    *API
	target target
}

// Class is a subclass of EventTarget whose instances each hide a *T.
type Class[T any] struct {
	api   *API
	class *js.Class[target]
}

// NewClass makes a class with a property such as onclose for each kind of event.
// construct gives its emitter the rest of its state.
func NewClass[T any](a *API, name string, construct func(js.Call, *Emitter) *T, kinds ...string) *Class[T] {
	class := js.NewClass(a.realm, name, func(call js.Call) *target {
		e := &Emitter{api: a, Object: call.This.ToObject(a.realm.Runtime)}
		e.target.owner = construct(call, e)
		return &e.target
	}).Extend(a.targets())
	for _, kind := range kinds {
		a.defineHandler(class, kind)
	}
	return &Class[T]{a, class}
}

// Constructor is the class as scripts see it.
func (c *Class[T]) Constructor() *goja.Object { return c.class.Constructor }

// Constant defines a number on the class and on its instances.
func (c *Class[T]) Constant(name string, value int) { c.api.constant(c.class.Constructor, name, value) }

// Wrap makes an instance without running the constructor.
func (c *Class[T]) Wrap(state *T) *Emitter {
	e := &Emitter{api: c.api, target: target{owner: state}}
	e.Object = c.class.Wrap(&e.target)
	return e
}

// Of returns the state of an instance, and throws for any other value.
func (c *Class[T]) Of(value goja.Value) *T { return c.own(js.As[target](c.api.realm, value)) }

func (c *Class[T]) own(t *target) *T {
	if t != nil {
		if state, ok := t.owner.(*T); ok {
			return state
		}
	}
	panic(c.api.realm.NewTypeError("a %s was expected", c.class.Constructor.Get("name").String()))
}

// Method defines a method.
func (c *Class[T]) Method(name string, fn func(*T, js.Call) goja.Value) {
	c.class.Method(name, func(t *target, call js.Call) goja.Value { return fn(c.own(t), call) })
}

// Action defines a method that returns undefined.
func (c *Class[T]) Action(name string, fn func(*T, js.Call)) {
	c.class.Action(name, func(t *target, call js.Call) { fn(c.own(t), call) })
}

// Property defines a property, which is read-only if set is nil.
func (c *Class[T]) Property(name string, get func(*T) any, set func(*T, goja.Value)) {
	var setter func(*target, goja.Value)
	if set != nil {
		setter = func(t *target, value goja.Value) { set(c.own(t), value) }
	}
	c.class.Property(name, func(t *target) any { return get(c.own(t)) }, setter)
}

// Fire dispatches a plain Event.
func (e *Emitter) Fire(kind string) { e.fire(kind, e.api.events, nil) }

// FireMessage dispatches a MessageEvent.
func (e *Emitter) FireMessage(data goja.Value) {
	e.fire("message", e.api.messageEvents, map[string]goja.Value{"data": data})
}

// FireError dispatches an ErrorEvent.
func (e *Emitter) FireError(message string) {
	r := e.api.realm
	e.fire("error", e.api.errorEvents, map[string]goja.Value{"message": r.ToValue(message), "error": r.NewError("Error", "%s", message)})
}

// FireClose dispatches a CloseEvent.
func (e *Emitter) FireClose(code int, reason string, clean bool) {
	r := e.api.realm
	e.fire("close", e.api.closeEvents, map[string]goja.Value{"code": r.ToValue(code), "reason": r.ToValue(reason), "wasClean": r.ToValue(clean)})
}

func (e *Emitter) fire(kind string, class func() *js.Class[event], details map[string]goja.Value) {
	e.api.fire(&e.target, e.Object, class, &event{kind: kind, details: details})
}
