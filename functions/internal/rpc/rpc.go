// Package rpc is Workers RPC in a runner: calling the methods of a Durable
// Object or of another script's entrypoint, and whatever those hand back.
//
// Everything that can be called is a capability, near or far, and a stub is a
// script's share in one. Values always travel as parcels, so a call means the
// same whether or not it leaves the isolate. A capability that is sent on stays
// with its sender, who forwards the calls without opening them.
package rpc

import (
	"sync"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/loop"
	"github.com/ledgestore/ledge/functions/internal/webapi"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

// API is RPC in one isolate.
type API struct {
	*webapi.Scope
	loop *loop.Loop

	stubs       func() *js.Class[reference]
	properties  func() *js.Class[reference]
	promises    func() *js.Class[reference]
	callable    func() *goja.Object // the target of every proxy that can be called
	disposeNone func() *goja.Object // the disposer of every result that has no stubs
	dispose     *goja.Symbol
	bound       *goja.Symbol // marks the stubs of services and objects
	classes     func() *goja.Object
}

// base is the state of an instance of a class that cloudflare:workers exports.
type base struct{ class string }

const (
	targetClass     = "RpcTarget"
	entrypointClass = "WorkerEntrypoint"
	objectClass     = "DurableObject"
)

// New returns the API, which builds nothing until a script uses it.
func New(scope *webapi.Scope, l *loop.Loop) *API {
	a := &API{Scope: scope, loop: l, bound: goja.NewSymbol("bound")}
	a.dispose, _ = a.Option(a.Get("Symbol"), "dispose").(*goja.Symbol)
	a.stubs = js.Hidden("RpcStub", a.stubClass)
	a.properties = js.Hidden("RpcProperty", a.thenableClass)
	a.promises = js.Hidden("RpcPromise", a.promiseClass)
	nothing := func() *goja.Object { return a.Function("", func(js.Call) goja.Value { return goja.Undefined() }) }
	a.callable, a.disposeNone = sync.OnceValue(nothing), sync.OnceValue(nothing)
	a.classes = sync.OnceValue(a.buildClasses)
	l.OnFrameIn(wire.VisitExport, sectionOf, a.visitExport)
	return a
}

// Classes returns an object that has the classes of cloudflare:workers.
func (a *API) Classes() *goja.Object { return a.classes() }

func (a *API) buildClasses() *goja.Object {
	classes := a.NewObject()
	for _, name := range [...]string{targetClass, entrypointClass, objectClass} {
		js.Check(classes.Set(name, js.NewClass(a.Realm, name, func(call js.Call) *base {
			if this := call.This.ToObject(a.Runtime); name != targetClass {
				js.Check(this.Set("ctx", call.Argument(0)))
				js.Check(this.Set("env", call.Argument(1)))
			}
			return &base{name}
		}).Constructor))
	}
	js.Check(classes.Set("RpcStub", a.stubConstructor()))
	js.Check(classes.Set("RpcProperty", a.properties().Constructor))
	js.Check(classes.Set("RpcPromise", a.promises().Constructor))
	js.Check(classes.Set("ServiceStub", a.serviceStubClass()))
	return classes
}

// serviceStubClass is what libraries tell the stubs of services and objects by.
func (a *API) serviceStubClass() *goja.Object {
	class := js.NewClass[base](a.Realm, "ServiceStub", nil).Constructor
	hasInstance := a.Function("", func(call js.Call) goja.Value {
		object, ok := call.Argument(0).(*goja.Object)
		return a.ToValue(ok && a.isBinding(object))
	})
	js.Check(class.DefineDataPropertySymbol(goja.SymHasInstance, hasInstance, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	return class
}

// IsObjectClass reports whether a class extends DurableObject.
func (a *API) IsObjectClass(class *goja.Object) bool {
	return a.Runtime.InstanceOf(class.Get("prototype"), a.Classes().Get(objectClass).ToObject(a.Runtime))
}

// extends returns the class of cloudflare:workers that value is an instance of, or "".
func (a *API) extends(value goja.Value) string {
	if b := js.As[base](a.Realm, value); b != nil {
		return b.class
	}
	if object, ok := value.(*goja.Object); ok && js.IsProxy(object) && a.Runtime.InstanceOf(object, a.Classes().Get(targetClass).ToObject(a.Runtime)) {
		return targetClass // by its prototype alone
	}
	return ""
}
