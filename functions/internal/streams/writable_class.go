package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

func (a *API) writableClass(name string) *js.Class[writable] {
	c := js.NewClass(a.Realm, name, a.constructWritable)
	c.Getter("locked", func(w *writable) any { return w.writer != nil })
	c.Method("getWriter", func(w *writable, _ js.Call) goja.Value { return a.writers().Wrap(w.lock()) })
	request := func(method string, ask func(*writable, goja.Value) *promise) {
		c.Method(method, func(w *writable, call js.Call) goja.Value {
			if w.writer != nil {
				return a.refused(writableLocked).Value
			}
			return ask(w, call.Argument(0)).Value
		})
	}
	request("abort", (*writable).requestAbort)
	request("close", func(w *writable, _ goja.Value) *promise { return w.requestClose() })
	return c
}

func (a *API) constructWritable(call js.Call) *writable {
	owner := call.Argument(0)
	start, _ := a.callback(owner, "start")
	write, _ := a.callback(owner, "write")
	finish, _ := a.callback(owner, "close")
	abort, _ := a.callback(owner, "abort")
	if a.Option(owner, "type") != nil {
		panic(a.NewError("RangeError", "a WritableStream cannot have a type"))
	}
	w := a.newWritable(a.newStrategy(call.Argument(1), 1))
	controller := a.writableControllers().Wrap(&writableController{w})
	w.sink = sink{
		write: func(chunk goja.Value) goja.Value { return write(chunk, controller) },
		close: func(goja.Value) goja.Value { return finish() },
		abort: func(reason goja.Value) goja.Value { return abort(reason) },
	}
	w.startAfter(start(controller))
	return w
}

type writableController struct{ *writable }

func (a *API) writableControllerClass(name string) *js.Class[writableController] {
	c := js.NewClass[writableController](a.Realm, name, nil)
	c.Getter("signal", func(w *writableController) any { return w.abortSignal().Object() })
	c.Action("error", func(w *writableController, call js.Call) { w.fail(call.Argument(0)) })
	return c
}
