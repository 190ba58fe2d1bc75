package binding

import (
	"encoding/json"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// request is a call of a binding's method, on its way to the server.
type request struct {
	binding, method string
	args            any
	body            loop.Source // or nil
}

// method defines one that returns a promise, which rejects if begin throws.
func method[T any](a *api, c *js.Class[T], name string, begin func(*T, js.Call, js.Settle)) {
	c.Method(name, func(this *T, call js.Call) goja.Value {
		return a.Promise(func(settle js.Settle) { begin(this, call, settle) })
	})
}

// ask sends r, and settles with what result makes of the answer. result may
// return a promise, and body is nil if there is none.
func ask[T any](a *api, r request, settle js.Settle, result func(value T, body loop.Source) goja.Value) {
	t := a.Task()
	args, err := json.Marshal(r.args)
	a.Must(err)
	op := &wire.Operation{Binding: r.binding, Method: r.method}
	op.Body, err = t.Export(r.body)
	a.Must(err)
	op.Args, err = t.Export(loop.Bytes(args))
	a.Must(err)

	var outcome wire.Outcome
	finish := func(encoded []byte, err error) {
		settle(func() goja.Value {
			a.raise(err)
			var value T
			a.raise(json.Unmarshal(encoded, &value))
			return result(value, t.Import(outcome.Body))
		})
	}
	t.Call(wire.CallBinding, op, &outcome, func(err error) {
		if err != nil {
			finish(nil, err)
			return
		}
		loop.ReadAll(t.Import(outcome.Value), finish)
	})
}

// tell is ask for a method that resolves to undefined.
func tell(a *api, r request, settle js.Settle) {
	ask(a, r, settle, func(struct{}, loop.Source) goja.Value { return goja.Undefined() })
}

// readAll returns a promise of what convert makes of a whole body.
func (a *api) readAll(body loop.Source, convert func([]byte) goja.Value) goja.Value {
	return a.Promise(func(settle js.Settle) {
		loop.ReadAll(body, func(data []byte, err error) {
			settle(func() goja.Value {
				a.raise(err)
				return convert(data)
			})
		})
	})
}

// raise throws a failure of the store. Unlike a misuse, it is a plain Error.
func (a *api) raise(err error) {
	if err != nil {
		panic(a.NewError("Error", "%s", err))
	}
}
