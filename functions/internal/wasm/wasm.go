// Package wasm is the WebAssembly global, on wazero. Its only modules are
// those that were deployed with the script.
package wasm

import (
	"context"
	"sync"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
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
	a.Tag(namespace, "WebAssembly")
	a.Hide(namespace, "Module", a.modules.Constructor)
	a.Hide(namespace, "Instance", a.instances.Constructor)
	a.Hide(namespace, "Memory", a.memories.Constructor)
	a.Hide(namespace, "Table", a.tables.Constructor)
	a.Hide(namespace, "Global", a.globals.Constructor)
	a.errors = map[string]*goja.Object{}
	for _, name := range []string{compileError, linkError, runtimeError} {
		a.Hide(namespace, name, a.errorClass(name))
	}
	js.Check(namespace.Set("compile", a.Function("compile", a.promised(func(js.Call) goja.Value { panic(a.fromBytes()) }))))
	js.Check(namespace.Set("instantiate", a.Function("instantiate", a.promised(a.instantiate))))
	js.Check(namespace.Set("validate", a.Function("validate", a.validate)))
	return namespace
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
