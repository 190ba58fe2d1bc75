// Package handler finds a script's handlers, and gives them their events.
//
// A script has one of three forms: a module whose default export has the
// handlers as methods, a module whose default export is a class that has them,
// or a service worker, which listens for them on the global scope. A module's
// other exports may be entrypoints too, for service bindings that name them.
package handler

import (
	"errors"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/rpc"
	"github.com/ledgestore/ledge/functions/internal/webapi"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// The types of event, which are also the names of their handlers.
const (
	fetch     = "fetch"
	scheduled = "scheduled"
)

var errNoHandler = errors.New("the script has no fetch handler, nor a scheduled one: " +
	"it must `export default { fetch(request, env, ctx) { ... } }`, or call addEventListener")

// Handlers are those of one isolate.
type Handlers struct {
	scope *webapi.Scope
	loop  *loop.Loop
	rpc   *rpc.API

	exports   *goja.Object // the module's namespace
	export    *goja.Object // the module's default, if it has handlers
	listeners map[string][]*goja.Object

	loopback  Loopback
	loopbacks *goja.Object // ctx.exports, once it is asked for

	contexts    func() *js.Class[event]
	controllers func() *js.Class[event]
	service     serviceClasses
}

// Install defines the globals that a service worker needs.
func Install(scope *webapi.Scope, l *loop.Loop, calls *rpc.API) *Handlers {
	h := &Handlers{scope: scope, loop: l, rpc: calls, listeners: map[string][]*goja.Object{}}
	h.contexts = js.Hidden("ExecutionContext", h.contextClass)
	h.controllers = js.Hidden("ScheduledController", h.controllerClass)
	h.installService()
	return h
}

// Hook makes the function that a program gives its exports to. Its members are
// for the code that the bundler adds: env, waitUntil, loopbacks and classes are what
// cloudflare:workers exports, and exposeEnv makes globals of the bindings.
func (h *Handlers) Hook(name string, env *goja.Object, loopback Loopback) *goja.Object {
	s := h.scope
	h.loopback = loopback
	hook := h.action(name, func(call js.Call) {
		h.exports = call.Argument(0).ToObject(s.Runtime)
		h.export = asEntrypoint(h.Export(defaultExport))
		h.fillLoopbacks()
	})
	js.Check(hook.Set("loopbacks", s.Function("loopbacks", func(js.Call) goja.Value { return h.Loopbacks() })))
	js.Check(hook.Set("env", env))
	js.Check(hook.Set("classes", s.Function("classes", func(js.Call) goja.Value { return h.rpc.Classes() })))
	js.Check(hook.Set("waitUntil", h.action("waitUntil", func(call js.Call) { h.extend(s.Task(), call.Argument(0)) })))
	js.Check(hook.Set("exposeEnv", h.action("exposeEnv", func(js.Call) {
		for _, key := range env.Keys() {
			s.Put(s.GlobalObject(), key, env.Get(key))
		}
	})))
	return hook
}

func (h *Handlers) action(name string, fn func(js.Call)) *goja.Object {
	return h.scope.Function(name, func(call js.Call) goja.Value {
		fn(call)
		return goja.Undefined()
	})
}

func hasHandler(object *goja.Object) bool {
	return slices.ContainsFunc([]string{fetch, scheduled}, func(name string) bool { return js.IsFunction(object.Get(name)) })
}

func isConstructor(object *goja.Object) bool {
	if object == nil {
		return false
	}
	_, ok := goja.AssertConstructor(object)
	return ok
}

// Check reports a program that has run to its end and can handle nothing.
func (h *Handlers) Check() error {
	if !h.hasEntrypoint() && len(h.listeners[fetch])+len(h.listeners[scheduled]) == 0 {
		return errNoHandler
	}
	return nil
}

// Fetch runs the fetch handler, and gives the task its answer.
func (h *Handlers) Fetch(t *loop.Task, m *wire.Request, env *goja.Object) {
	e := &event{task: t, entry: m.Entry, request: h.scope.Incoming(t, m)}
	if export := h.entrypoint(m.Entry.Name); export != nil {
		h.answer(t, h.call(export, fetch, e, e.request, env))
	} else if h.notify(fetch, e); e.answer != nil {
		h.answer(t, e.answer)
	} else {
		t.Decline("no fetch listener called respondWith()")
	}
}

func (h *Handlers) answer(t *loop.Task, answer goja.Value) {
	s := h.scope
	settled := func(ok bool, result goja.Value) {
		if !ok {
			t.Throw(result)
		} else if thrown := s.Try(func() { s.Respond(result) }); thrown != nil {
			t.Throw(thrown.Value())
		}
	}
	if object, ok := answer.(*goja.Object); ok && object.Get("then") == nil {
		settled(true, answer) // it is no promise, and awaiting it would make two
	} else {
		s.Await(answer, settled)
	}
}

// Scheduled runs the scheduled handler.
func (h *Handlers) Scheduled(t *loop.Task, m *wire.Trigger, env *goja.Object) {
	e := &event{task: t, trigger: m}
	var work goja.Value
	if h.export != nil {
		work = h.call(h.export, scheduled, e, h.controllers().Wrap(e), env)
	} else {
		work = h.notify(scheduled, e)
	}
	h.scope.Await(work, func(ok bool, result goja.Value) {
		if ok {
			t.Finish()
		} else {
			t.Throw(result)
		}
	})
}

// call calls one of an export's handlers.
func (h *Handlers) call(export *goja.Object, name string, e *event, first goja.Value, env *goja.Object) goja.Value {
	entry := h.enter(export, e, env)
	method := entry.Object.Get(name)
	if !js.IsFunction(method) {
		panic(h.missing(name))
	}
	return h.scope.Invoke(method, entry.Object, append([]goja.Value{first}, entry.Context...)...)
}

func (h *Handlers) missing(name string) goja.Value {
	return h.scope.NewError("Error", "the script has no %s handler", name)
}
