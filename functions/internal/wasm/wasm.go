// Package wasm is the WebAssembly global, on wazero. Its only modules are
// those that were deployed with the script.
package wasm

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// The classes of error.
const (
	compileError = "CompileError"
	linkError    = "LinkError"
	runtimeError = "RuntimeError"
)

// API is WebAssembly for one isolate.
type API struct {
	*js.Realm
	engine    func() *engine
	namespace func() *goja.Object

	// These are set with the namespace.
	modules   *js.Class[Module]
	instances *js.Class[instance]
	memories  *js.Class[memory]
	tables    *js.Class[table]
	globals   *js.Class[global]
	errors    map[string]*goja.Object // prototypes
	exported  *goja.Symbol            // marks a Wasm function
	functions *js.Class[function]     // is what the mark holds
	asInt64   func(goja.Value) goja.Value

	depth     int // of calls into Wasm
	callbacks callbacks
	funcrefs  funcrefs
	externs   externs
}

// Install defines WebAssembly, which costs nothing until it is used.
func Install(realm *js.Realm) *API {
	a := &API{Realm: realm, engine: sync.OnceValue(newEngine)}
	a.namespace = sync.OnceValue(a.build)
	realm.Lazy("WebAssembly", func() goja.Value { return a.namespace() })
	return a
}

func (a *API) build() *goja.Object {
	a.modules, a.instances = a.moduleClass(), a.instanceClass()
	a.memories, a.tables, a.globals = a.memoryClass(), a.tableClass(), a.globalClass()
	a.exported, a.functions = goja.NewSymbol("wasm"), js.NewClass[function](a.Realm, "Function", nil)
	asIntN := a.Option(a.Get("BigInt"), "asIntN")
	a.asInt64 = func(v goja.Value) goja.Value { return a.Invoke(asIntN, nil, a.ToValue(64), v) }

	namespace := a.NewObject()
	js.Check(namespace.DefineDataPropertySymbol(goja.SymToStringTag, a.ToValue("WebAssembly"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	hide(namespace, "Module", a.modules.Constructor)
	hide(namespace, "Instance", a.instances.Constructor)
	hide(namespace, "Memory", a.memories.Constructor)
	hide(namespace, "Table", a.tables.Constructor)
	hide(namespace, "Global", a.globals.Constructor)
	a.errors = map[string]*goja.Object{}
	for _, name := range []string{compileError, linkError, runtimeError} {
		hide(namespace, name, a.errorClass(name))
	}
	js.Check(namespace.Set("compile", a.Function("compile", a.promised(func(js.Call) goja.Value { panic(a.fromBytes()) }))))
	js.Check(namespace.Set("instantiate", a.Function("instantiate", a.promised(a.instantiate))))
	js.Check(namespace.Set("validate", a.Function("validate", a.validate)))
	return namespace
}

func hide(object *goja.Object, name string, value goja.Value) {
	js.Check(object.DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
}

func (a *API) promised(fn func(js.Call) goja.Value) func(js.Call) goja.Value {
	return func(call js.Call) goja.Value {
		return a.Promise(func(settle js.Settle) { settle(func() goja.Value { return fn(call) }) })
	}
}

// validate uses the interpreter, so that a script's bytes never become machine code.
func (a *API) validate(call js.Call) goja.Value {
	code, ok := a.Bytes(call.Argument(0))
	if !ok {
		panic(a.NewTypeError("WebAssembly.validate takes an ArrayBuffer or a view of one"))
	}
	_, _, err := binary.Adapt(code)
	if ctx := context.Background(); err == nil {
		_, err = wazero.NewRuntimeWithConfig(ctx, configure(wazero.NewRuntimeConfigInterpreter())).CompileModule(ctx, code)
	}
	return a.ToValue(err == nil)
}

func (a *API) errorClass(name string) *goja.Object {
	parent := a.Get("Error").ToObject(a.Runtime)
	class := a.ToValue(func(call goja.ConstructorCall) *goja.Object {
		thrown := must(a.New(parent, call.Arguments...))
		proto := a.errors[name]
		if call.NewTarget != nil {
			proto = call.This.Prototype()
		}
		js.Check(thrown.SetPrototype(proto))
		return thrown
	}).ToObject(a.Runtime)
	proto := class.Get("prototype").ToObject(a.Runtime)
	js.Check(class.SetPrototype(parent))
	js.Check(proto.SetPrototype(parent.Get("prototype").ToObject(a.Runtime)))
	hide(class, "name", a.ToValue(name))
	hide(proto, "name", a.ToValue(name))
	a.errors[name] = proto
	return class
}

func (a *API) failure(class, format string, args ...any) *goja.Object {
	thrown := a.NewError("Error", "%s", fmt.Sprintf(format, args...))
	js.Check(thrown.SetPrototype(a.errors[class]))
	return thrown
}

func (a *API) fromBytes() *goja.Object {
	return a.failure(compileError, "Wasm code generation disallowed by embedder: import the .wasm file as a module")
}

// size converts an argument that counts pages or entries.
func (a *API) size(value goja.Value, what string) uint32 {
	if value != nil {
		if n := math.Trunc(value.ToFloat()); n >= 0 && n <= math.MaxUint32 {
			return uint32(n)
		}
	}
	panic(a.NewTypeError("%s must be a number from 0 to %d", what, uint32(math.MaxUint32)))
}

// sizes reads the descriptor of a memory or a table, of which most is our limit.
func (a *API) sizes(descriptor goja.Value, most uint32) binary.Limits {
	initial := a.size(a.Option(descriptor, "initial"), "initial")
	if initial > most {
		panic(a.NewError("RangeError", "initial is %d; the limit is %d", initial, most))
	}
	l := binary.Limits{Min: int(initial)}
	if value := a.Option(descriptor, "maximum"); value != nil {
		maximum := a.size(value, "maximum")
		if maximum < initial {
			panic(a.NewError("RangeError", "maximum is less than initial"))
		}
		l.Max, l.Bounded = int(min(maximum, most)), true
	}
	return l
}
