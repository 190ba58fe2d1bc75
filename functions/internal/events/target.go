package events

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// target is an EventTarget.
type target struct {
	listeners map[identity]*listener
	byKind    map[string]*roster[*listener]
	handlers  map[string]*handler
	changed   func() // if set, hears of each listener that comes or goes

	signal *Signal // if the target is an AbortSignal
	port   *port   // if it is a MessagePort
	owner  any     // if it is an Emitter
}

// identity is what makes two listeners the same one.
type identity struct {
	kind     string
	callback *goja.Object
	capture  bool
}

type listener struct {
	identity
	once, passive bool
	leave         func()
	forgetSignal  func()
}

func (t *target) add(l *listener) {
	if t.listeners == nil {
		t.listeners, t.byKind = map[identity]*listener{}, map[string]*roster[*listener]{}
	}
	if t.byKind[l.kind] == nil {
		t.byKind[l.kind] = &roster[*listener]{}
	}
	t.listeners[l.identity], l.leave = l, t.byKind[l.kind].join(l)
	if t.changed != nil {
		t.changed()
	}
}

func (t *target) hears(kind string) bool { return t.byKind[kind] != nil }

func (t *target) remove(id identity) {
	l := t.listeners[id]
	if l == nil {
		return
	}
	delete(t.listeners, id)
	if l.leave(); t.byKind[id.kind].members.Len() == 0 {
		delete(t.byKind, id.kind)
	}
	if l.forgetSignal != nil {
		l.forgetSignal()
	}
	if t.changed != nil {
		t.changed()
	}
}

func (a *API) targetClass(name string) *js.Class[target] {
	r := a.realm
	c := js.NewClass(r, name, func(js.Call) *target { return &target{} })
	c.Action("addEventListener", a.addListener)
	c.Action("removeEventListener", func(t *target, call js.Call) { t.remove(a.identify(call)) })
	c.Method("dispatchEvent", a.dispatchEvent)
	return c
}

func (a *API) dispatchEvent(t *target, call js.Call) goja.Value {
	e := js.As[event](a.realm, call.Argument(0))
	if e == nil {
		panic(a.realm.NewTypeError("dispatchEvent() needs an Event"))
	}
	if e.current != nil {
		panic(a.Exception("InvalidStateError", "The event is already being dispatched."))
	}
	e.trusted = false
	a.dispatch(t, call.This, e, call.Argument(0))
	return a.realm.ToValue(!e.cancelled)
}

// identify reads the arguments that adding and removing a listener share.
func (a *API) identify(call js.Call) identity {
	r := a.realm
	r.Need(call, 2)
	callback, ok := call.Argument(1).(*goja.Object)
	if !ok && !js.IsNullish(call.Argument(1)) {
		panic(r.NewTypeError("a listener must be a function or an object with a handleEvent method"))
	}
	id := identity{kind: r.Text(call, 0), callback: callback, capture: call.Argument(2).ToBoolean()}
	if options, ok := call.Argument(2).(*goja.Object); ok {
		id.capture = r.Flag(options, "capture")
	}
	return id
}

func (a *API) addListener(t *target, call js.Call) {
	l := &listener{identity: a.identify(call)}
	var signal *Signal
	if options, ok := call.Argument(2).(*goja.Object); ok {
		l.once, l.passive = a.realm.Flag(options, "once"), a.realm.Flag(options, "passive")
		if given := a.realm.Option(options, "signal"); given != nil {
			signal = a.SignalOf(given)
		}
	}
	if l.callback == nil || t.listeners[l.identity] != nil || signal != nil && signal.reason != nil {
		return
	}
	t.add(l)
	if signal != nil {
		l.forgetSignal = signal.addStep(func(goja.Value) { t.remove(l.identity) })
	}
}

// fire dispatches an event of the platform's own, if anything listens for it.
func (a *API) fire(t *target, this goja.Value, class func() *js.Class[event], e *event) {
	if e.trusted = true; t.hears(e.kind) {
		a.dispatch(t, this, e, class().Wrap(e))
	}
}

// dispatch calls the capturing listeners and then the others. One that is added
// meanwhile misses its phase, and one that is removed is not called.
func (a *API) dispatch(t *target, this goja.Value, e *event, object goja.Value) {
	e.target, e.current = this, this
	defer func() { e.current, e.passive, e.stopped, e.halted = nil, false, false, false }()
	for _, capture := range []bool{true, false} {
		listeners := t.byKind[e.kind]
		if listeners == nil || e.stopped {
			return
		}
		for _, l := range listeners.snapshot() {
			if l.capture != capture || t.listeners[l.identity] != l || e.halted {
				continue
			}
			if l.once {
				t.remove(l.identity)
			}
			e.passive = l.passive
			a.notify(l.callback, this, object)
		}
	}
}

// notify reports what a listener throws, which must not keep the event from the rest.
func (a *API) notify(callback *goja.Object, this, object goja.Value) {
	r := a.realm
	thrown := r.Try(func() {
		if js.IsFunction(callback) {
			r.Invoke(callback, this, object)
		} else {
			r.Invoke(callback.Get("handleEvent"), callback, object)
		}
	})
	if thrown != nil {
		a.Report("an event listener", thrown.Value())
	}
}
