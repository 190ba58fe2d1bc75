// Package events is the part of the DOM Standard that a script sees:
// DOMException, events and their targets, abort signals, and with them HTML's
// message channels. There is no tree, so an event visits its target alone.
package events

import (
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
)

// API is the events of one isolate. Each class is built when first needed.
type API struct {
	realm *js.Realm
	loop  *loop.Loop

	exceptions func() *goja.Object
	events     func() *js.Class[event]
	targets    func() *js.Class[target]
	signals    func() *js.Class[target]

	closeEvents, errorEvents, messageEvents, rejectionEvents func() *js.Class[event]

	taskSteps map[*loop.Task]*roster[func()]

	global    target
	watching  bool // for rejections that nothing handles
	reporting bool // an exception to the global scope's listeners
}

// Install defines the package's globals in a realm.
func Install(realm *js.Realm, l *loop.Loop) *API {
	a := &API{realm: realm, loop: l, taskSteps: map[*loop.Task]*roster[func()]{}}
	a.exceptions = sync.OnceValue(a.exceptionClass)
	realm.Lazy("DOMException", func() goja.Value { return a.exceptions() })
	a.events = js.Global(realm, "Event", a.eventClass)
	a.targets = js.Global(realm, "EventTarget", a.targetClass)
	a.signals = js.Global(realm, "AbortSignal", a.signalClass)
	js.Global(realm, "AbortController", a.controllerClass)

	null, undefined, empty, zero := goja.Null(), goja.Undefined(), realm.ToValue(""), realm.ToValue(0)
	a.subclass("CustomEvent", detail{"detail", null})
	a.closeEvents = a.subclass("CloseEvent", detail{"code", zero}, detail{"reason", empty}, detail{"wasClean", realm.ToValue(false)})
	a.errorEvents = a.subclass("ErrorEvent",
		detail{"message", empty}, detail{"filename", empty}, detail{"lineno", zero}, detail{"colno", zero}, detail{"error", undefined})
	a.messageEvents = a.subclass("MessageEvent",
		detail{"data", null}, detail{"origin", null}, detail{"lastEventId", empty}, detail{"source", null}, detail{"ports", undefined})
	a.rejectionEvents = a.subclass("PromiseRejectionEvent", detail{"promise", undefined}, detail{"reason", undefined})
	return a
}

// constant defines a number on a class and on its instances.
func (a *API) constant(constructor *goja.Object, name string, value int) {
	for _, object := range []*goja.Object{constructor, a.realm.Prototype(constructor)} {
		js.Check(object.DefineDataProperty(name, a.realm.ToValue(value), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_TRUE))
	}
}
