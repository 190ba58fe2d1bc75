// Package webapi is the global scope that a script sees, written natively.
//
// An API owns no I/O: it checks its arguments and asks the current task for a
// host call. Nothing is built until a script uses it, so a new API costs other
// scripts nothing. To add one, write its builder and list it in Install.
package webapi

import (
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
)

// Scope is the Web APIs of one isolate.
type Scope struct {
	*js.Realm
	loop *loop.Loop

	handler *goja.Object // the module's default export
	env     *goja.Object

	// Classes that other APIs make instances of.
	contexts  func() *js.Class[executionContext]
	headers   func() *js.Class[headers]
	params    func() *js.Class[searchParams]
	requests  func() *js.Class[request]
	responses func() *js.Class[response]
	streams   func() *js.Class[stream]
	urls      func() *js.Class[location]
}

// Install defines the Web APIs in a realm.
func Install(realm *js.Realm, l *loop.Loop) *Scope {
	s := &Scope{Realm: realm, loop: l, env: realm.NewObject()}
	s.contexts = sync.OnceValue(s.contextClass)
	s.headers = class(s, "Headers", s.headersClass)
	s.params = class(s, "URLSearchParams", s.searchParamsClass)
	s.requests = class(s, "Request", s.requestClass)
	s.responses = class(s, "Response", s.responseClass)
	s.streams = class(s, "ReadableStream", s.streamClass)
	s.urls = class(s, "URL", s.urlClass)
	class(s, "TextDecoder", s.decoderClass)
	class(s, "TextEncoder", s.encoderClass)

	s.function("atob", s.atob)
	s.function("btoa", s.btoa)
	s.function("clearInterval", s.clearTimer)
	s.function("clearTimeout", s.clearTimer)
	s.function("fetch", s.fetch)
	s.function("queueMicrotask", s.queueMicrotask)
	s.function("setInterval", s.setInterval)
	s.function("setTimeout", s.setTimeout)

	s.Lazy("console", s.console)
	s.Lazy("self", func() goja.Value { return s.GlobalObject() })
	return s
}

// class defines a global class, and returns the function that builds it once.
func class[T any](s *Scope, name string, build func(name string) *js.Class[T]) func() *js.Class[T] {
	var built *js.Class[T]
	get := func() *js.Class[T] {
		if built == nil {
			built = build(name)
		}
		return built
	}
	s.Lazy(name, func() goja.Value { return get().Constructor })
	return get
}

func (s *Scope) function(name string, fn func(js.Call) goja.Value) {
	s.Lazy(name, func() goja.Value { return s.Function(name, fn) })
}

// Task returns the request that is running, or throws if it may not do I/O.
func (s *Scope) Task() *loop.Task {
	t, err := s.loop.Current()
	s.Must(err)
	return t
}

// Env returns the handler's second argument, for bindings to be set on.
func (s *Scope) Env() *goja.Object { return s.env }
