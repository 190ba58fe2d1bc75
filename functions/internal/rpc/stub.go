package rpc

import (
	"runtime"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
)

const disposedStub = "RPC stub used after being disposed."

// stub is a script's share in a capability.
type stub struct {
	capability *capability // nil once disposed of
	cleanup    runtime.Cleanup
}

// newStub takes over a share. A far one that the script forgets is released once
// it is collected, or an object that lives long would run out of handles.
func (a *API) newStub(c *capability) *stub {
	s := &stub{capability: c}
	if c.holder != nil {
		s.cleanup = runtime.AddCleanup(s, c.holder.forget, c)
	}
	return s
}

func (s *stub) dispose() {
	if c := s.capability; c != nil {
		s.capability = nil
		s.cleanup.Stop()
		c.release()
	}
}

func (a *API) share(s *stub) *capability {
	if s.capability == nil {
		panic(a.NewError("Error", disposedStub))
	}
	return s.capability.share()
}

func (a *API) wrapStub(s *stub) *goja.Object {
	return a.wrap(a.stubs(), &reference{stub: s, root: func(c call, done func(outcome)) {
		if s.capability == nil {
			c.refuse(a.NewError("Error", disposedStub), done)
		} else {
			s.capability.invoke(c, done)
		}
	}})
}

// stubOf returns nil unless value is a stub.
func (a *API) stubOf(value goja.Value) *stub {
	if r := js.As[reference](a.Realm, value); r != nil {
		return r.stub
	}
	return nil
}

func (a *API) stubClass(name string) *js.Class[reference] {
	c := js.NewClass[reference](a.Realm, name, nil)
	this := func(call js.Call) *stub {
		s := a.stubOf(call.This)
		if s == nil {
			panic(a.NewTypeError("Illegal invocation: this is not an RpcStub"))
		}
		return s
	}
	c.Method("dup", func(_ *reference, call js.Call) goja.Value { return a.wrapStub(a.newStub(a.share(this(call)))) })
	c.Symbol(a.dispose, func(call js.Call) goja.Value {
		this(call).dispose()
		return goja.Undefined()
	})
	return c
}

// stubConstructor is RpcStub, which unlike other classes must give a proxy.
func (a *API) stubConstructor() *goja.Object {
	construct := a.ToValue(func(call goja.ConstructorCall) *goja.Object {
		target, ok := call.Argument(0).(*goja.Object)
		if s := a.stubOf(call.Argument(0)); s != nil {
			return a.wrapStub(a.newStub(a.share(s)))
		}
		if !ok || !a.isTarget(target) && !isPlain(target) {
			panic(a.NewTypeError("an RpcStub can be made only of an RpcTarget, a function or a plain object"))
		}
		return a.wrapStub(a.newStub(a.near(target)))
	}).ToObject(a.Runtime)
	proto := a.stubs().Constructor.Get("prototype").ToObject(a.Runtime)
	js.Check(construct.Set("prototype", proto))
	a.Hide(proto, "constructor", construct)
	a.Hide(construct, "name", "RpcStub")
	return construct
}

// isTarget reports whether an object travels as a stub.
func (a *API) isTarget(object *goja.Object) bool {
	return a.extends(object) == targetClass || a.isBinding(object) || js.IsProxy(object) && isPlain(object) ||
		js.IsFunction(object) && js.As[reference](a.Realm, object) == nil
}

func isPlain(object *goja.Object) bool {
	proto := object.Prototype()
	return proto == nil || proto.Prototype() == nil || object.ClassName() == "Array"
}
