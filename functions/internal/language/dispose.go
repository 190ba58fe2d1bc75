package language

import (
	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

// resources is a DisposableStack or an AsyncDisposableStack.
type resources struct {
	disposers []func() goja.Value
	disposed  bool
	failure   goja.Value // of the disposers that have run
}

func (a *api) stackClass(name string) *js.Class[resources] {
	c := a.resourcesClass(name, a.dispose)
	c.Action("dispose", func(r *resources, _ js.Call) {
		if r.disposed {
			return
		}
		for r.disposed = true; len(r.disposers) > 0; {
			a.disposeLast(r)
		}
		r.outcome()
	})
	c.Alias(a.dispose, "dispose")
	return c
}

func (a *api) asyncStackClass(name string) *js.Class[resources] {
	c := a.resourcesClass(name, a.asyncDispose, a.dispose)
	c.Method("disposeAsync", func(r *resources, _ js.Call) goja.Value {
		return a.Promise(func(settle js.Settle) {
			if r.disposed {
				settle(goja.Undefined)
				return
			}
			r.disposed = true
			a.disposeInTurn(r, settle)
		})
	})
	c.Alias(a.asyncDispose, "disposeAsync")
	return c
}

// resourcesClass has what the two stacks share. A resource must have one of the methods.
func (a *api) resourcesClass(name string, methods ...*goja.Symbol) *js.Class[resources] {
	c := js.NewClass(a.Realm, name, func(js.Call) *resources { return &resources{} })
	c.Getter("disposed", func(r *resources) any { return r.disposed })
	whileOpen := func(method string, fn func(r *resources, value, second goja.Value) goja.Value) {
		c.Method(method, func(r *resources, call js.Call) goja.Value {
			if r.disposed {
				panic(a.NewError("ReferenceError", "the %s is already disposed", name))
			}
			return fn(r, call.Argument(0), call.Argument(1))
		})
	}
	whileOpen("use", func(r *resources, value, _ goja.Value) goja.Value {
		if !js.IsNullish(value) {
			a.push(r, disposerOf(value, methods), value)
		}
		return value
	})
	whileOpen("adopt", func(r *resources, value, disposer goja.Value) goja.Value {
		a.push(r, disposer, nil, value)
		return value
	})
	whileOpen("defer", func(r *resources, disposer, _ goja.Value) goja.Value {
		a.push(r, disposer, nil)
		return goja.Undefined()
	})
	whileOpen("move", func(r *resources, _, _ goja.Value) goja.Value {
		moved := *r
		*r = resources{disposed: true}
		return c.Wrap(&moved)
	})
	return c
}

func disposerOf(value goja.Value, methods []*goja.Symbol) goja.Value {
	if object, ok := value.(*goja.Object); ok {
		for _, method := range methods {
			if disposer := object.GetSymbol(method); !js.IsNullish(disposer) {
				return disposer
			}
		}
	}
	return goja.Undefined()
}

func (a *api) push(r *resources, disposer, this goja.Value, args ...goja.Value) {
	a.function(disposer, "a resource's disposer")
	r.disposers = append(r.disposers, func() goja.Value { return a.Invoke(disposer, this, args...) })
}

func (a *api) disposeLast(r *resources) goja.Value {
	last, result := len(r.disposers)-1, goja.Undefined()
	disposer := r.disposers[last]
	r.disposers[last], r.disposers = nil, r.disposers[:last]
	if thrown := a.Try(func() { result = disposer() }); thrown != nil {
		a.addFailure(r, thrown.Value())
	}
	return result
}

func (a *api) disposeInTurn(r *resources, settle js.Settle) {
	if len(r.disposers) == 0 {
		settle(r.outcome)
		return
	}
	a.Await(a.disposeLast(r), func(ok bool, reason goja.Value) {
		if !ok {
			a.addFailure(r, reason)
		}
		a.disposeInTurn(r, settle)
	})
}

func (a *api) addFailure(r *resources, failure goja.Value) {
	if r.failure != nil {
		failure = a.Construct(a.suppressedErrors(), failure, r.failure, a.ToValue("An error was suppressed during disposal"))
	}
	r.failure = failure
}

func (r *resources) outcome() goja.Value {
	if r.failure != nil {
		panic(r.failure)
	}
	return goja.Undefined()
}

func (a *api) suppressedErrorClass() *goja.Object {
	errors := a.Builtin("Error")
	class := a.Subclass("SuppressedError", errors, func(call goja.ConstructorCall) *goja.Object {
		thrown := a.Construct(errors, call.Argument(2))
		js.Check(thrown.SetPrototype(call.This.Prototype()))
		a.Hide(thrown, "error", call.Argument(0))
		a.Hide(thrown, "suppressed", call.Argument(1))
		return thrown
	})
	a.Hide(a.Prototype(class), "name", "SuppressedError")
	return class
}
