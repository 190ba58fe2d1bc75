package rpc

import (
	"reflect"
	"slices"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// reference is the state of a stub, of a call's promise, or of a property of either.
type reference struct {
	root callee
	path []string

	stub   *stub    // if it is one
	result *pending // of the call, or of reading the property once it has been awaited
}

// pipe sends a call to what lies further along the reference's path.
func (r *reference) pipe(c call, done func(outcome)) {
	if len(r.path) > 0 {
		c.path = slices.Concat(r.path, c.path)
	}
	r.root(c, done)
}

// ServiceStub gives base, the object of a service binding, the methods of its entrypoint.
func (a *API) ServiceStub(base *goja.Object, binding string) *goja.Object {
	return a.proxy(base, base, func(c call, done func(outcome)) {
		(&line{api: a, to: wire.RemoteCall{Binding: binding}}).invoke(c, done) // each is a request of its own
	})
}

// ObjectStub gives base, the stub of a Durable Object, the methods of its class.
func (a *API) ObjectStub(base *goja.Object, ref *wire.ObjectRef) *goja.Object {
	var latest *line
	return a.proxy(base, base, func(c call, done func(outcome)) {
		if t, _ := a.loop.Current(); latest == nil || latest.task != t {
			latest = &line{api: a, to: wire.RemoteCall{Object: ref}}
		}
		latest.invoke(c, done)
	})
}

// isBinding reports whether ServiceStub or ObjectStub made an object.
func (a *API) isBinding(object *goja.Object) bool {
	return isProxy(object) && a.IsNative(object) && !isFunction(object) && a.extends(object) == ""
}

// wrap returns the object that a script sees of a reference.
func (a *API) wrap(class *js.Class[reference], r *reference) *goja.Object {
	return a.proxy(a.callable(), class.Wrap(r), r.pipe)
}

// proxy has the members of base, and takes any other name for a property of what to leads to.
func (a *API) proxy(target, base *goja.Object, to callee) *goja.Object {
	return a.ToValue(a.NewProxy(target, &goja.ProxyTrapConfig{
		Get: func(_ *goja.Object, name string, _ goja.Value) goja.Value {
			if member := base.Get(name); member != nil {
				return member
			}
			if name == "then" || name == "toJSON" { // the language asks any object for these
				return goja.Undefined()
			}
			return a.wrap(a.properties(), &reference{root: to, path: []string{name}})
		},
		GetSym: func(_ *goja.Object, symbol *goja.Symbol, _ goja.Value) goja.Value {
			if member := base.GetSymbol(symbol); member != nil {
				return member
			}
			return goja.Undefined()
		},
		Apply: func(_ *goja.Object, _ goja.Value, args []goja.Value) goja.Value {
			p := a.begin(to, args)
			return a.wrap(a.promises(), &reference{root: p.invoke, result: p})
		},
		GetPrototypeOf:    func(*goja.Object) *goja.Object { return base.Prototype() },
		SetPrototypeOf:    func(_, _ *goja.Object) bool { return false },
		PreventExtensions: func(*goja.Object) bool { return false },
		DefineProperty: func(target *goja.Object, name string, d goja.PropertyDescriptor) bool {
			return target == base && d.Value != nil && base.Set(name, d.Value) == nil // a shared target must stay bare
		},
		DefinePropertySym: func(*goja.Object, *goja.Symbol, goja.PropertyDescriptor) bool { return false },
	})).ToObject(a.Runtime)
}

func isProxy(object *goja.Object) bool {
	return object.ExportType() == reflect.TypeFor[goja.Proxy]()
}

// begin makes a call. What is wrong with its arguments rejects it.
func (a *API) begin(to callee, args []goja.Value) *pending {
	p, list := &pending{api: a}, make([]any, len(args))
	for i, arg := range args {
		list[i] = arg
	}
	if packed, thrown := a.pack(a.NewArray(list...), false); thrown != nil {
		p.settle(outcome{threw: true, value: thrown})
	} else {
		to(call{args: packed}, p.settle)
	}
	return p
}
