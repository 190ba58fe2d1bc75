package wasm

import (
	"context"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/api"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// function is a Wasm function that JavaScript can call.
type function struct {
	sig    binary.Signature
	module api.Module
	name   string
	spare  api.Function // each has a stack of its own, and serves one call at a time

	// If ref is set, the function is that funcref, and module is its binary.Caller.
	ref    uint64
	origin api.Module // keeps the funcref's code alive
	load   api.Function
}

func (a *API) wrap(name string, f *function) goja.Value {
	object := a.Function(name, func(call js.Call) goja.Value { return a.call(f, call) })
	js.Check(object.DefineDataProperty("length", a.ToValue(len(f.sig.Params)), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	js.Check(object.DefineDataPropertySymbol(a.exported, a.functions.Wrap(f), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	return object
}

// asFunction returns nil for anything but a Wasm function.
func (a *API) asFunction(value goja.Value) *function {
	if object, ok := value.(*goja.Object); ok {
		return js.As[function](a.Realm, object.GetSymbol(a.exported))
	}
	return nil
}

func (a *API) call(f *function, call js.Call) goja.Value {
	a.refuseVectors(f.sig.Results)
	a.enter()
	defer a.leave()
	stack := make([]uint64, max(len(f.sig.Params), len(f.sig.Results)))
	for i := range len(f.sig.Params) {
		stack[i] = a.toWasm(f.sig.Params[i], call.Argument(i))
	}
	if f.ref != 0 {
		a.run(f.load, 0, f.ref)
	}
	engine := f.spare
	if f.spare = nil; engine == nil {
		engine = f.module.ExportedFunction(f.name)
	}
	if err := engine.CallWithStack(context.Background(), stack); err != nil {
		panic(a.trap(err)) // and engine goes, with a stack that may be huge
	}
	f.spare = engine

	owner := f.module
	if f.origin != nil {
		owner = f.origin
	}
	switch len(f.sig.Results) {
	case 0:
		return goja.Undefined()
	case 1:
		return a.fromWasm(f.sig.Results[0], stack[0], owner)
	}
	results := make([]any, len(f.sig.Results))
	for i := range results {
		results[i] = a.fromWasm(f.sig.Results[i], stack[i], owner)
	}
	return a.NewArray(results...)
}

// run calls a helper's function, which has at most one result.
func (a *API) run(f api.Function, args ...uint64) uint64 {
	var stack [2]uint64
	copy(stack[:], args)
	if err := f.CallWithStack(context.Background(), stack[:]); err != nil {
		panic(a.trap(err))
	}
	return stack[0]
}

// enter and leave surround all work during which an externref may be in a
// local variable, of Go's or of Wasm's.
func (a *API) enter() {
	if a.depth == limits.WasmCallDepth {
		panic(a.tooDeep())
	}
	a.depth++
}

func (a *API) leave() {
	if a.depth--; a.depth == 0 {
		a.externs.sweep()
	}
}
