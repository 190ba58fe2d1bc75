package handler

import (
	"slices"
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// serviceClasses are the events of a service worker. An instance is a true Event,
// whose own state is taken, so it keeps its context under a symbol.
type serviceClasses struct {
	context *goja.Symbol
	byType  map[string]func() *goja.Object // their constructors
}

func (h *Handlers) installService() {
	s := h.scope
	extendable := h.eventClass("ExtendableEvent", func() *goja.Object { return s.Get("Event").ToObject(s.Runtime) },
		map[string]func(*event, js.Call){"waitUntil": h.waitUntil})
	h.service = serviceClasses{context: goja.NewSymbol("context"), byType: map[string]func() *goja.Object{
		fetch: h.eventClass("FetchEvent", extendable, map[string]func(*event, js.Call){
			"respondWith": h.respondWith, "passThroughOnException": passThrough,
		}),
		scheduled: h.eventClass("ScheduledEvent", extendable, map[string]func(*event, js.Call){"noRetry": noRetry}),
	}}
	s.Lazy("addEventListener", func() goja.Value { return h.action("addEventListener", h.listen) })
	s.Lazy("removeEventListener", func() goja.Value { return h.action("removeEventListener", h.unlisten) })
	s.Lazy("dispatchEvent", func() goja.Value { return s.Function("dispatchEvent", s.Events.Dispatch) })
}

// eventClass defines a global subclass, to be built when first needed.
func (h *Handlers) eventClass(name string, parent func() *goja.Object, methods map[string]func(*event, js.Call)) func() *goja.Object {
	s := h.scope
	class := sync.OnceValue(func() *goja.Object {
		constructor := js.NewClass[event](s.Realm, name, nil).Constructor
		js.Check(constructor.SetPrototype(parent()))
		js.Check(h.prototype(constructor).SetPrototype(h.prototype(parent())))
		for name, method := range methods {
			js.Check(h.prototype(constructor).Set(name, h.action(name, func(call js.Call) { method(h.eventOf(call.This), call) })))
		}
		return constructor
	})
	s.Lazy(name, func() goja.Value { return class() })
	return class
}

func (h *Handlers) prototype(constructor *goja.Object) *goja.Object {
	return constructor.Get("prototype").ToObject(h.scope.Runtime)
}

func (h *Handlers) eventOf(this goja.Value) *event {
	if object, ok := this.(*goja.Object); ok {
		if e := js.As[event](h.scope.Realm, object.GetSymbol(h.service.context)); e != nil {
			return e
		}
	}
	panic(h.scope.NewTypeError("Illegal invocation: the method was called on the wrong kind of object"))
}

// listen keeps the listeners that are handlers, since what one of those throws
// must fail its event. For other types the scope is an ordinary EventTarget.
func (h *Handlers) listen(call js.Call) {
	kind := h.scope.Text(call, 0)
	listener, ok := call.Argument(1).(*goja.Object)
	switch {
	case !ok || h.service.byType[kind] == nil:
		h.scope.Events.Listen(call)
	case !slices.Contains(h.listeners[kind], listener):
		h.listeners[kind] = append(h.listeners[kind], listener)
	}
}

func (h *Handlers) unlisten(call js.Call) {
	kind := h.scope.Text(call, 0)
	listener, _ := call.Argument(1).(*goja.Object)
	if i := slices.Index(h.listeners[kind], listener); i >= 0 {
		h.listeners[kind] = slices.Concat(h.listeners[kind][:i], h.listeners[kind][i+1:]) // notify may be reading the old one
	} else {
		h.scope.Events.Unlisten(call)
	}
}

// notify calls the listeners for an event, and returns what the last returned.
func (h *Handlers) notify(kind string, e *event) (last goja.Value) {
	if len(h.listeners[kind]) == 0 {
		panic(h.missing(kind))
	}
	s, object := h.scope, h.newEvent(kind, e)
	e.dispatching = true
	defer func() { e.dispatching = false }()
	for _, listener := range h.listeners[kind] {
		if js.IsFunction(listener) {
			last = s.Invoke(listener, s.GlobalObject(), object)
		} else {
			last = s.Invoke(listener.Get("handleEvent"), listener, object)
		}
		if e.answer != nil {
			break
		}
	}
	return last
}

func (h *Handlers) newEvent(kind string, e *event) *goja.Object {
	s := h.scope
	object := s.Construct(s.Get("Event"), s.ToValue(kind))
	js.Check(object.SetPrototype(h.prototype(h.service.byType[kind]())))
	js.Check(object.DefineDataPropertySymbol(h.service.context, h.contexts().Wrap(e), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	define := func(name string, value any) {
		js.Check(object.DefineDataProperty(name, s.ToValue(value), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_TRUE))
	}
	if e.trigger == nil {
		define("request", e.request)
	} else {
		define("cron", e.trigger.Cron)
		define("scheduledTime", e.trigger.Time)
	}
	return object
}

func (h *Handlers) respondWith(e *event, call js.Call) {
	switch {
	case e.answer != nil:
		panic(h.scope.Events.Exception("InvalidStateError", "respondWith() has already been called."))
	case !e.dispatching:
		panic(h.scope.Events.Exception("InvalidStateError", "respondWith() must be called before the listener returns."))
	}
	e.answer = call.Argument(0)
}
