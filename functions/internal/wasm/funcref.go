package wasm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	lookup "github.com/tetratelabs/wazero/experimental/table"

	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// funcrefs converts references to functions.
//
// In wazero one is a bare address, which the garbage collector does not follow.
// A table keeps alive the instances that import it, and a function that was
// returned keeps its origin. An instance that could pass a reference on in
// another way, as an argument or in a global, is kept for good.
type funcrefs struct {
	signatures []binary.Signature // of every module
	known      map[binary.Signature]bool
	callers    map[binary.Signature]*caller
	given      map[*function]uint64  // the references made for JavaScript's functions,
	taken      map[uint64]goja.Value // and back
	pinned     []api.Module
}

// caller is an instance of binary.Caller.
type caller struct {
	module api.Module
	load   api.Function
}

func (f *funcrefs) learn(sig binary.Signature) {
	if f.known == nil {
		f.known, f.callers = map[binary.Signature]bool{}, map[binary.Signature]*caller{}
		f.given, f.taken = map[*function]uint64{}, map[uint64]goja.Value{}
	}
	if !f.known[sig] {
		f.known[sig], f.signatures = true, append(f.signatures, sig)
	}
}

func (f *funcrefs) pinIfShared(outline *binary.Module, module api.Module) {
	passes := func(sig binary.Signature) bool { return strings.IndexByte(sig.Params, binary.FuncRef) >= 0 }
	shares := func(t binary.Type) bool { return t.Kind == binary.Global && t.Value == binary.FuncRef }
	if slices.ContainsFunc(outline.Signatures, passes) ||
		slices.ContainsFunc(outline.Imports, func(i binary.Import) bool { return shares(i.Type) }) ||
		slices.ContainsFunc(outline.Exports, func(e binary.Export) bool { return shares(e.Type) }) {
		f.pinned = append(f.pinned, module)
	}
}

func (a *API) toFuncref(value goja.Value) uint64 {
	if goja.IsNull(value) {
		return 0
	}
	f, refs := a.asFunction(value), &a.funcrefs
	callable, ok := goja.AssertFunction(value)
	if f == nil || !ok {
		panic(a.NewTypeError("a funcref must be null or a function that WebAssembly exported"))
	}
	if refs.given[f] == 0 {
		ref := f.ref
		if ref == 0 {
			relay := a.relay(callable, f.sig)
			ref, refs.pinned = a.run(relay.ExportedFunction("ref")), append(refs.pinned, relay)
		}
		refs.given[f], refs.taken[ref] = ref, value
	}
	return refs.given[f]
}

func (a *API) fromFuncref(ref uint64, origin api.Module) goja.Value {
	if ref == 0 {
		return goja.Null()
	}
	if value, ok := a.funcrefs.taken[ref]; ok {
		return value
	}
	// wazero will not tell a reference's type, only whether a guess is right.
	signatures := a.funcrefs.signatures
	probe := a.caller(binary.Signature{})
	a.run(probe.load, 0, ref)
	sig := signatures[slices.IndexFunc(signatures, func(sig binary.Signature) bool { return holds(probe.module, sig) })]
	c := a.caller(sig)
	return a.wrap("", &function{sig: sig, module: c.module, name: binary.Field, ref: ref, origin: origin, load: c.load})
}

// holds reports whether the first entry of a module's table has the type sig.
func holds(module api.Module, sig binary.Signature) (ok bool) {
	// The lookup may also panic after the type has matched, on a function that was imported.
	defer func() { ok = !strings.Contains(fmt.Sprint(recover()), "type mismatch") }()
	lookup.LookupFunction(module, 0, 0, []byte(sig.Params), []byte(sig.Results))
	return true
}

// caller instantiates in the runtime that numbers the types, which a lookup asks.
func (a *API) caller(sig binary.Signature) *caller {
	if a.funcrefs.callers[sig] == nil {
		module := must(a.engine().InstantiateWithConfig(context.Background(), binary.Caller(sig), wazero.NewModuleConfig()))
		a.funcrefs.callers[sig] = &caller{module: module, load: module.ExportedFunction("load")}
	}
	return a.funcrefs.callers[sig]
}
