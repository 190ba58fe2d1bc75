// Package streams is the WHATWG Streams Standard, with Cloudflare's additions,
// and the bridge between a script's streams and the bodies of package loop.
//
// The standard splits each stream from its controller. Here one struct holds
// the state of both, and the controller that a script sees is a view of it.
package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/events"
	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
)

// API is the stream classes of one isolate.
type API struct {
	*js.Realm
	loop   *loop.Loop
	events *events.API

	readables            func() *js.Class[Readable]
	readers              func() *js.Class[reader]
	byobReaders          func() *js.Class[byobReader]
	byobRequests         func() *js.Class[byobRequest]
	defaultControllers   func() *js.Class[defaultController]
	byteControllers      func() *js.Class[byteController]
	iterators            func() *js.Class[iterator]
	writables            func() *js.Class[writable]
	writers              func() *js.Class[writer]
	writableControllers  func() *js.Class[writableController]
	transforms           func() *js.Class[Transform]
	transformControllers func() *js.Class[transformController]
	identities           func() *js.Class[Transform]
}

// Install defines the classes as globals, each built when it is first used.
func Install(r *js.Realm, l *loop.Loop, e *events.API) *API {
	a := &API{Realm: r, loop: l, events: e}
	a.readables = js.Global(r, "ReadableStream", a.readableClass)
	a.readers = js.Global(r, "ReadableStreamDefaultReader", a.readerClass)
	a.byobReaders = js.Global(r, "ReadableStreamBYOBReader", a.byobReaderClass)
	a.byobRequests = js.Global(r, "ReadableStreamBYOBRequest", a.byobRequestClass)
	a.defaultControllers = js.Global(r, "ReadableStreamDefaultController", a.defaultControllerClass)
	a.byteControllers = js.Global(r, "ReadableByteStreamController", a.byteControllerClass)
	a.iterators = js.Hidden("ReadableStream AsyncIterator", a.iteratorClass)
	a.writables = js.Global(r, "WritableStream", a.writableClass)
	a.writers = js.Global(r, "WritableStreamDefaultWriter", a.writerClass)
	a.writableControllers = js.Global(r, "WritableStreamDefaultController", a.writableControllerClass)
	a.transforms = js.Global(r, "TransformStream", a.transformClass)
	a.transformControllers = js.Global(r, "TransformStreamDefaultController", a.transformControllerClass)
	a.identities = js.Global(r, "IdentityTransformStream", a.identityClass)
	js.Global(r, "FixedLengthStream", a.fixedLengthClass)
	js.Global(r, "CompressionStream", a.compressionClass)
	js.Global(r, "DecompressionStream", a.decompressionClass)
	js.Global(r, "CountQueuingStrategy", a.countStrategyClass)
	js.Global(r, "ByteLengthQueuingStrategy", a.byteLengthStrategyClass)
	return a
}

// state is where a stream is in its life.
type state int

const (
	open     state = iota
	erroring       // a writable stream that waits for its sink before it fails
	closed
	errored
)

// callback returns a member of a source, sink or transformer, bound to it. A
// missing member does nothing.
func (a *API) callback(owner goja.Value, name string) (call func(...goja.Value) goja.Value, present bool) {
	method := a.Option(owner, name)
	if method == nil {
		return func(...goja.Value) goja.Value { return goja.Undefined() }, false
	}
	if !js.IsFunction(method) {
		panic(a.NewTypeError("%s must be a function", name))
	}
	return func(args ...goja.Value) goja.Value { return a.Invoke(method, owner, args...) }, true
}

// instance returns the state of an argument that must be of the named class.
func instance[T any](a *API, value goja.Value, class string) *T {
	this := js.As[T](a.Realm, value)
	if this == nil {
		panic(a.NewTypeError("a %s was expected", class))
	}
	return this
}
