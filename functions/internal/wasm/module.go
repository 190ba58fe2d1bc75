package wasm

import (
	"bytes"
	"context"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// Module is compiled code.
type Module struct {
	outline *binary.Module
	code    wazero.CompiledModule
}

// Compile makes machine code of a module. It runs no JavaScript and needs no turn.
func (a *API) Compile(code []byte) (*Module, error) {
	outline, adapted, err := binary.Adapt(code)
	if err != nil {
		return nil, err
	}
	compiled, err := a.engine().CompileModule(context.Background(), adapted)
	if err != nil {
		return nil, err
	}
	for _, sig := range outline.Signatures {
		a.funcrefs.learn(sig)
	}
	return &Module{outline: outline, code: compiled}, nil
}

// Wrap returns a WebAssembly.Module.
func (a *API) Wrap(m *Module) goja.Value {
	a.namespace()
	return a.modules.Wrap(m)
}

func (a *API) moduleClass() *js.Class[Module] {
	c := js.NewClass(a.Realm, "Module", func(js.Call) *Module { panic(a.fromBytes()) })
	c.Static("imports", func(call js.Call) goja.Value {
		var list []any
		for _, i := range a.module(call).outline.Imports {
			list = append(list, a.record("module", i.Module, "name", i.Name, "kind", i.Kind.String()))
		}
		return a.NewArray(list...)
	})
	c.Static("exports", func(call js.Call) goja.Value {
		var list []any
		for _, e := range a.module(call).outline.Exports {
			list = append(list, a.record("name", e.Name, "kind", e.Kind.String()))
		}
		return a.NewArray(list...)
	})
	c.Static("customSections", func(call js.Call) goja.Value {
		var list []any
		for _, section := range a.module(call).outline.Custom[a.Text(call, 1)] {
			list = append(list, a.NewArrayBuffer(bytes.Clone(section)))
		}
		return a.NewArray(list...)
	})
	return c
}

// module returns a call's first argument.
func (a *API) module(call js.Call) *Module {
	m := js.As[Module](a.Realm, call.Argument(0))
	if m == nil {
		panic(a.NewTypeError("the first argument must be a WebAssembly.Module"))
	}
	return m
}

func (a *API) record(pairs ...string) *goja.Object {
	object := a.NewObject()
	for i := 0; i < len(pairs); i += 2 {
		js.Check(object.Set(pairs[i], pairs[i+1]))
	}
	return object
}
