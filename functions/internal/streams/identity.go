package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/internal/web"
)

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
