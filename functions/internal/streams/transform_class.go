package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/internal/web"
)

func (a *API) transformClass(name string) *js.Class[Transform] {
	c := js.NewClass(a.Realm, name, a.constructTransform)
	DefineEnds(c, func(t *Transform) *Transform { return t })
	return c
}

// subclass makes a class that extends TransformStream.
func (a *API) subclass(name string, construct func(js.Call) *Transform) *js.Class[Transform] {
	return js.NewClass(a.Realm, name, construct).Extend(a.transforms())
}

func (a *API) constructTransform(call js.Call) *Transform {
	owner := call.Argument(0)
	start, _ := a.callback(owner, "start")
	transform, transforms := a.callback(owner, "transform")
	flush, _ := a.callback(owner, "flush")
	cancel, _ := a.callback(owner, "cancel")
	if a.Option(owner, "readableType") != nil || a.Option(owner, "writableType") != nil {
		panic(a.NewError("RangeError", "a TransformStream cannot have a readableType or a writableType"))
	}
	t := a.newTransform(a.newReadable(a.newStrategy(call.Argument(2), 0), false), a.newStrategy(call.Argument(1), 1))
	if length := a.Option(owner, "expectedLength"); length != nil {
		t.readable.length = a.byteCount(length)
	}
	if js.IsNullish(owner) {
		t.writable.bypass = t.readable
	}
	controller := a.transformControllers().Wrap(&transformController{t})
	t.transform = func(chunk goja.Value) goja.Value {
		if !transforms {
			t.enqueue(chunk)
		}
		return transform(chunk, controller)
	}
	t.flush = func(goja.Value) goja.Value { return flush(controller) }
	t.cancel = func(reason goja.Value) goja.Value { return cancel(reason) }
	return t.startAfter(start(controller))
}

type transformController struct{ *Transform }

func (a *API) transformControllerClass(name string) *js.Class[transformController] {
	c := js.NewClass[transformController](a.Realm, name, nil)
	c.Getter("desiredSize", func(t *transformController) any { return t.readable.desiredSize() })
	c.Action("enqueue", func(t *transformController, call js.Call) { t.enqueue(call.Argument(0)) })
	c.Action("error", func(t *transformController, call js.Call) { t.fail(call.Argument(0)) })
	c.Action("terminate", func(t *transformController, _ js.Call) {
		t.readable.close()
		t.refuseWrites(a.NewTypeError("The TransformStream has been terminated."))
	})
	return c
}

func (a *API) identityClass(name string) *js.Class[Transform] {
	return a.subclass(name, func(call js.Call) *Transform { return a.newIdentity(web.UnknownLength, call.Argument(0)) })
}

func (a *API) fixedLengthClass(name string) *js.Class[Transform] {
	return js.NewClass(a.Realm, name, func(call js.Call) *Transform {
		return a.newIdentity(a.byteCount(call.Argument(0)), call.Argument(1))
	}).Extend(a.identities())
}

// newIdentity returns a transform that passes bytes on: exactly length of them,
// if that is known. A highWaterMark that a script gives it counts bytes.
func (a *API) newIdentity(length int64, init goja.Value) *Transform {
	in := a.newStrategy(init, 1)
	if a.Option(init, "highWaterMark") != nil {
		in.size = func(chunk goja.Value) goja.Value { return a.ToValue(len(a.chunkBytes(chunk))) }
	}
	t := a.newTransform(a.newReadable(strategy{}, true), in)
	t.readable.length, t.writable.bypass = length, t.readable
	var seen int64
	t.transform = func(chunk goja.Value) goja.Value {
		data := a.chunkBytes(chunk)
		if seen += int64(len(data)); length != web.UnknownLength && seen > length {
			panic(a.NewTypeError("Attempt to write too many bytes through a FixedLengthStream."))
		}
		t.enqueueCopy(data)
		return goja.Undefined()
	}
	t.flush = func(goja.Value) goja.Value {
		if seen < length {
			panic(a.NewTypeError("FixedLengthStream did not see all expected bytes before close()."))
		}
		return goja.Undefined()
	}
	return t.startAfter(goja.Undefined())
}

// chunkBytes reads a chunk of a native byte stream. Like Cloudflare's, it takes text too.
func (a *API) chunkBytes(chunk goja.Value) []byte {
	if goja.IsString(chunk) {
		return []byte(chunk.String())
	}
	data, ok := a.Bytes(chunk)
	if !ok {
		panic(a.NewTypeError("this stream takes only bytes: write an ArrayBuffer, a view of one or a string"))
	}
	return data
}
