package wasm

import (
	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/api"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

type global struct{ export }

func (a *API) newGlobal(t binary.Type, value goja.Value) *global {
	bits, l := a.orDefault(t.Value, value), new(links)
	if isReference(t.Value) && !t.Mutable && bits != 0 {
		panic(a.NewTypeError("a global that JavaScript gives a reference must be mutable"))
	}
	g := &global{export{a.engine().single(binary.NewGlobal(t, bits), l), binary.Field, t}}
	if t.Value == binary.ExternRef {
		l.keep = a.hold(g.export)
	}
	if t.Mutable {
		g.set(bits)
	}
	return g
}

func (g *global) set(bits uint64) { g.module.ExportedGlobal(g.name).(api.MutableGlobal).Set(bits) }

// fitsConstant reports whether value may be imported as an immutable global.
func fitsConstant(valueType byte, value goja.Value) bool {
	switch valueType {
	case binary.I32, binary.F32, binary.F64:
		return goja.IsNumber(value)
	case binary.I64:
		return goja.IsBigInt(value)
	}
	return isReference(valueType)
}

func (a *API) globalClass() *js.Class[global] {
	c := js.NewClass(a.Realm, "Global", func(call js.Call) *global {
		descriptor := call.Argument(0)
		t := binary.Type{Kind: binary.Global, Mutable: a.Flag(descriptor, "mutable"), Value: a.valueType(a.Option(descriptor, "value"))}
		return a.newGlobal(t, call.Argument(1))
	})
	get := func(g *global) goja.Value {
		return a.fromWasm(g.Value, g.module.ExportedGlobal(g.name).Get(), g.module)
	}
	c.Method("valueOf", func(g *global, _ js.Call) goja.Value { return get(g) })
	c.Property("value", func(g *global) any { return get(g) }, func(g *global, value goja.Value) {
		if !g.Mutable {
			panic(a.NewTypeError("the global is immutable"))
		}
		a.enter()
		defer a.leave()
		g.set(a.toWasm(g.Value, value))
	})
	return c
}
