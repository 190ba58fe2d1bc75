package wasm

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"weak"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// callbacks lets Wasm call JavaScript. Compiling a host function for each
// callback would be slow and never freed, so there is one for each signature.
// A callback is an instance of binary.Relay, whose name tells the host function
// who is meant.
type callbacks struct {
	hosts  map[binary.Signature]api.Module
	byName sync.Map // of weak.Pointer[goja.Callable]; the collector's goroutine deletes
	made   int
}

// passingError carries a panic, such as a script's exception, through Wasm.
type passingError struct{ value any }

func (passingError) Error() string { return "an import threw" }

// relay returns a module that offers fn as a function of type sig.
func (a *API) relay(fn goja.Callable, sig binary.Signature) api.Module {
	c := &a.callbacks
	c.made++
	name := strconv.Itoa(c.made)
	c.byName.Store(name, weak.Make(&fn))
	runtime.AddCleanup(&fn, func(name string) { c.byName.Delete(name) }, name)
	return a.engine().helper(binary.Relay(sig), &links{name: name, imports: []api.Module{a.host(sig)}, keep: &fn})
}

func (a *API) host(sig binary.Signature) api.Module {
	c := &a.callbacks
	if c.hosts[sig] != nil {
		return c.hosts[sig]
	}
	serve := func(_ context.Context, relay api.Module, stack []uint64) {
		defer func() {
			if thrown := recover(); thrown != nil {
				panic(passingError{thrown})
			}
		}()
		fn, _ := c.byName.Load(relay.Name())
		a.callBack(*fn.(weak.Pointer[goja.Callable]).Value(), sig, stack)
	}
	ctx, builder := context.Background(), a.engine().NewHostModuleBuilder("host")
	builder.NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(serve), []byte(sig.Params), []byte(sig.Results)).Export(binary.Field)
	if c.hosts == nil {
		c.hosts = map[binary.Signature]api.Module{}
	}
	c.hosts[sig] = must(a.engine().InstantiateModule(ctx, must(builder.Compile(ctx)), wazero.NewModuleConfig().WithName("")))
	return c.hosts[sig]
}

func (a *API) callBack(fn goja.Callable, sig binary.Signature, stack []uint64) {
	a.refuseVectors(sig.Results)
	args := make([]goja.Value, len(sig.Params))
	for i := range args {
		args[i] = a.fromWasm(sig.Params[i], stack[i], nil)
	}
	result, err := fn(goja.Undefined(), args...)
	js.Check(err)
	results := []goja.Value{result}
	if len(sig.Results) > 1 {
		results = nil
		a.ForOf(result, func(item goja.Value) bool {
			results = append(results, item)
			return len(results) <= len(sig.Results)
		})
		if len(results) != len(sig.Results) {
			panic(a.NewTypeError("an imported function must return %d values", len(sig.Results)))
		}
	}
	for i := range len(sig.Results) {
		stack[i] = a.toWasm(sig.Results[i], results[i])
	}
}
