package streams

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const readableLocked = "This ReadableStream is currently locked to a reader."

func (a *API) readableClass(name string) *js.Class[Readable] {
	c := js.NewClass(a.Realm, name, a.constructReadable)
	c.Getter("locked", func(r *Readable) any { return r.Locked() })
	c.Method("cancel", func(r *Readable, call js.Call) goja.Value {
		if r.Locked() {
			return a.refused(readableLocked).Value
		}
		return r.abandon(call.Argument(0))
	})
	c.Method("getReader", func(r *Readable, call js.Call) goja.Value {
		mode := a.Option(call.Argument(0), "mode")
		if mode == nil {
			return a.readers().Wrap(r.lock())
		}
		if mode.String() != "byob" {
			panic(a.NewTypeError(`a reader's mode must be "byob" or undefined`))
		}
		return a.byobReaders().Wrap(r.lockBYOB())
	})
	c.Method("tee", func(r *Readable, _ js.Call) goja.Value {
		left, right := r.Tee()
		return a.NewArray(left.Object(), right.Object())
	})
	c.Method("pipeThrough", a.pipeThrough)
	c.Method("pipeTo", a.pipeTo)
	c.Method("values", func(r *Readable, call js.Call) goja.Value {
		return a.iterators().Wrap(&iterator{preventCancel: a.Flag(call.Argument(0), "preventCancel"), reader: r.lock()})
	})
	c.Alias(goja.SymAsyncIterator, "values")
	c.Static("from", func(call js.Call) goja.Value { return a.From(call.Argument(0)).Object() })
	return c
}

func (a *API) constructReadable(call js.Call) *Readable {
	source := call.Argument(0)
	start, _ := a.callback(source, "start")
	pull, _ := a.callback(source, "pull")
	cancel, _ := a.callback(source, "cancel")

	var r *Readable
	var controller goja.Value
	switch kind := a.Option(source, "type"); {
	case kind == nil:
		r = a.newReadable(a.newStrategy(call.Argument(1), 1), false)
		controller = a.defaultControllers().Wrap(&defaultController{r})
	case kind.String() == "bytes":
		if r = a.newReadable(a.newStrategy(call.Argument(1), 0), true); r.size != nil {
			panic(a.NewError("RangeError", "the strategy of a byte stream cannot have a size function"))
		}
		r.bytes.autoAllocate = a.allocationSize(a.Option(source, "autoAllocateChunkSize"))
		controller = a.byteControllers().Wrap(&byteController{r})
	default:
		panic(a.NewTypeError(`the type of a ReadableStream must be "bytes" or undefined`))
	}
	if length := a.Option(source, "expectedLength"); length != nil {
		r.length = a.byteCount(length)
	}
	r.object = call.This.ToObject(a.Runtime)
	r.pull = func(goja.Value) goja.Value { return pull(controller) }
	r.cancel = func(reason goja.Value) goja.Value { return cancel(reason) }
	r.startAfter(start(controller))
	return r
}

type defaultController struct{ *Readable }

func (a *API) defaultControllerClass(name string) *js.Class[defaultController] {
	c := js.NewClass[defaultController](a.Realm, name, nil)
	c.Getter("desiredSize", func(r *defaultController) any { return r.desiredSize() })
	c.Action("error", func(r *defaultController, call js.Call) { r.fail(call.Argument(0)) })
	c.Action("enqueue", func(r *defaultController, call js.Call) {
		r.requireAccepting()
		r.enqueue(call.Argument(0))
	})
	c.Action("close", func(r *defaultController, _ js.Call) {
		r.requireAccepting()
		r.close()
	})
	return c
}

func (r *Readable) requireAccepting() {
	if !r.accepting() {
		panic(r.api.NewTypeError("This ReadableStream is closed."))
	}
}
