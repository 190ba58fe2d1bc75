package rpc

import (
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
// Unless apply is nil, the stub is also that function.
func (a *API) ServiceStub(base *goja.Object, to wire.RemoteCall, apply func(js.Call) goja.Value) *goja.Object {
	return a.bind(base, apply, func(c call, done func(outcome)) {
		(&line{api: a, to: to}).invoke(c, done) // each is a request of its own
	})
}

// ObjectStub gives base, the stub of a Durable Object, the methods of its class.
func (a *API) ObjectStub(base *goja.Object, ref *wire.ObjectRef) *goja.Object {
	var latest *line
	return a.bind(base, nil, func(c call, done func(outcome)) {
		if t, _ := a.loop.Current(); latest == nil || latest.task != t {
			latest = &line{api: a, to: wire.RemoteCall{Object: ref}}
		}
		latest.invoke(c, done)
	})
}

func (a *API) bind(base *goja.Object, apply func(js.Call) goja.Value, to callee) *goja.Object {
	js.Check(base.DefineDataPropertySymbol(a.bound, a.ToValue(true), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	if apply != nil {
		return a.function(base, to, apply)
	}
	return a.ToValue(a.Runtime.NewProxy(base, a.traps(base, to))).ToObject(a.Runtime)
}

// isBinding reports whether ServiceStub or ObjectStub made an object.
func (a *API) isBinding(object *goja.Object) bool {
	mark := object.GetSymbol(a.bound)
	return mark != nil && mark.StrictEquals(a.ToValue(true))
}

// wrap returns the object that a script sees of a reference.
func (a *API) wrap(class *js.Class[reference], r *reference) *goja.Object {
	to := r.pipe
	return a.function(class.Wrap(r), to, func(invoked js.Call) goja.Value {
		p := a.begin(to, invoked.Arguments)
		return a.wrap(a.promises(), &reference{root: p.invoke, result: p})
	})
}

// function returns a proxy of base that can be called. It cannot be changed, since
// all such proxies share one target.
func (a *API) function(base *goja.Object, to callee, apply func(js.Call) goja.Value) *goja.Object {
	traps := a.traps(base, to)
	traps.Apply = func(_ *goja.Object, this goja.Value, args []goja.Value) goja.Value {
		return apply(js.Call{This: this, Arguments: args})
	}
	traps.GetPrototypeOf = func(*goja.Object) *goja.Object { return base.Prototype() }
	traps.SetPrototypeOf = func(_, _ *goja.Object) bool { return false }
	traps.PreventExtensions = func(*goja.Object) bool { return false }
	traps.DefineProperty = func(*goja.Object, string, goja.PropertyDescriptor) bool { return false }
	traps.DefinePropertySym = func(*goja.Object, *goja.Symbol, goja.PropertyDescriptor) bool { return false }
	return a.ToValue(a.Runtime.NewProxy(a.callable(), traps)).ToObject(a.Runtime)
}

// traps give the members of base, and take any other name for a property of what to leads to.
func (a *API) traps(base *goja.Object, to callee) *goja.ProxyTrapConfig {
	return &goja.ProxyTrapConfig{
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
	}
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
