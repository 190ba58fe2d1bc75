// Package webapi is the global scope that a script sees, written natively.
//
// An API owns no I/O: it checks its arguments and asks the current task for a
// host call. Nothing is built until a script uses it, so a new API costs other
// scripts nothing. To add one, write its builder and list it in Install.
package webapi

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/language"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/sockets"
	"github.com/ledgestore/ledge/functions/internal/streams"
	"github.com/ledgestore/ledge/functions/internal/webcrypto"
	"github.com/ledgestore/ledge/functions/internal/websocket"
)

// Scope is the Web APIs of one isolate.
type Scope struct {
	*js.Realm
	Events     *events.API
	WebSockets *websocket.API
	Sockets    *sockets.API

	loop    *loop.Loop
	streams *streams.API

	// Classes that other APIs make instances of.
	blobs     func() *js.Class[blob]
	files     func() *js.Class[blob]
	forms     func() *js.Class[formData]
	headers   func() *js.Class[headers]
	params    func() *js.Class[searchParams]
	requests  func() *js.Class[request]
	responses func() *js.Class[response]
	urls      func() *js.Class[location]
}

// Install defines the Web APIs in a realm.
func Install(realm *js.Realm, l *loop.Loop) *Scope {
	s := &Scope{Realm: realm, loop: l}
	s.Events = events.Install(realm, l)
	s.Events.InstallChannels(s.clone)
	language.Install(realm, s.Events.Report)
	s.streams = streams.Install(realm, l, s.Events)
	s.Sockets = sockets.New(realm, l, s.streams)
	s.WebSockets = websocket.Install(realm, l, s.Events, websocket.Blobs{New: s.blobOf, Bytes: s.blobBytes})
	webcrypto.Install(realm, s.Events)
	s.blobs = js.Global(realm, "Blob", s.blobClass)
	s.files = js.Global(realm, "File", s.fileClass)
	s.forms = js.Global(realm, "FormData", s.formDataClass)
	s.headers = js.Global(realm, "Headers", s.headersClass)
	s.params = js.Global(realm, "URLSearchParams", s.searchParamsClass)
	s.requests = js.Global(realm, "Request", s.requestClass)
	s.responses = js.Global(realm, "Response", s.responseClass)
	s.urls = js.Global(realm, "URL", s.urlClass)
	js.Global(realm, "TextDecoder", s.decoderClass)
	js.Global(realm, "TextDecoderStream", s.decoderStreamClass)
	js.Global(realm, "TextEncoder", s.encoderClass)
	js.Global(realm, "TextEncoderStream", s.encoderStreamClass)

	s.function("atob", s.atob)
	s.function("btoa", s.btoa)
	s.function("clearInterval", s.clearTimer)
	s.function("clearTimeout", s.clearTimer)
	s.function("fetch", s.fetch)
	s.function("queueMicrotask", s.queueMicrotask)
	s.function("reportError", s.reportError)
	s.function("setInterval", s.setInterval)
	s.function("setTimeout", s.setTimeout)
	s.function("structuredClone", s.structuredClone)

	s.Lazy("console", s.console)
	s.Lazy("navigator", s.navigator)
	s.Lazy("performance", s.performance)
	s.Lazy("scheduler", s.scheduler)
	s.Lazy("self", func() goja.Value { return s.GlobalObject() })
	return s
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
