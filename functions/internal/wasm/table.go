package wasm

import (
	"math"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/api"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// table is worked through a helper's instructions, since wazero has no API for one.
type table struct {
	element              byte
	helper               api.Module
	get, set, grow, size api.Function
	functions            map[uint64]goja.Value // by funcref
}

func (a *API) openTable(e export) *table {
	helper := a.alias(e)
	find := helper.ExportedFunction
	return &table{element: e.Value, helper: helper, get: find("get"), set: find("set"), grow: find("grow"), size: find("size")}
}

func (a *API) newTable(call js.Call) *table {
	e := export{name: binary.Field, Type: binary.Type{Kind: binary.Table, Value: a.valueType(a.Option(call.Argument(0), "element"))}}
	if !isReference(e.Value) {
		panic(a.NewTypeError("a table's element must be anyfunc or externref"))
	}
	sizes, l := a.sizes(call.Argument(0), limits.WasmTableEntries), new(links)
	e.module = a.engine().single(binary.NewStore(e.Type, sizes), l)
	if e.Value == binary.ExternRef {
		l.keep = a.hold(e)
	}
	t := a.openTable(e)
	if fill := a.orDefault(t.element, call.Argument(1)); fill != 0 {
		for i := range sizes.Min {
			a.run(t.set, uint64(i), fill)
		}
	}
	return t
}

func (a *API) tableClass() *js.Class[table] {
	c := js.NewClass(a.Realm, "Table", a.newTable)
	c.Getter("length", func(t *table) any { return a.length(t) })
	c.Method("get", func(t *table, call js.Call) goja.Value {
		bits := a.run(t.get, a.index(t, call))
		if t.element == binary.ExternRef {
			return a.externs.get(bits)
		}
		if t.functions == nil {
			t.functions = map[uint64]goja.Value{}
		}
		if t.functions[bits] == nil {
			t.functions[bits] = a.fromFuncref(bits, t.helper)
		}
		return t.functions[bits]
	})
	c.Action("set", func(t *table, call js.Call) {
		a.enter()
		defer a.leave()
		a.run(t.set, a.index(t, call), a.orDefault(t.element, call.Argument(1)))
	})
	c.Method("grow", func(t *table, call js.Call) goja.Value {
		by := uint64(a.size(call.Argument(0), "the number of entries"))
		if uint64(a.length(t))+by <= limits.WasmTableEntries {
			if before := uint32(a.run(t.grow, a.orDefault(t.element, call.Argument(1)), by)); before != math.MaxUint32 {
				return a.ToValue(before)
			}
		}
		panic(a.NewError("RangeError", "the table cannot grow by %d", by))
	})
	return c
}

func (a *API) length(t *table) uint32 { return uint32(a.run(t.size)) }

func (a *API) index(t *table, call js.Call) uint64 {
	index := a.size(call.Argument(0), "the index")
	if index >= a.length(t) {
		panic(a.NewError("RangeError", "index %d is outside the table", index))
	}
	return uint64(index)
}
