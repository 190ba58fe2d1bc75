package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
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
