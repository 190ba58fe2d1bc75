package wasm

import (
	"slices"
	"weak"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// slotsPerHandle is how many slots may be scanned for each new handle, which
// keeps sweeping in proportion to the work that caused it.
const slotsPerHandle = 16

// externs holds the values that Wasm has been given, which it knows by handle.
// Wasm never says when it drops one. But while none of it runs, handles can be
// only in tables and globals, so those are scanned and the rest let go.
type externs struct {
	values      map[uint64]goja.Value
	last, swept uint64 // the newest handle, now and at the last sweep
	holders     []weak.Pointer[holder]
	slots       int // scanned by the last sweep
}

// holder visits the handles in one table or global.
type holder struct {
	each func(visit func(handle uint64))
}

// hold protects what e contains, for as long as the caller keeps the holder.
func (a *API) hold(e export) *holder {
	h := &holder{each: func(visit func(uint64)) { visit(e.module.ExportedGlobal(e.name).Get()) }}
	if e.Kind == binary.Table {
		t := a.openTable(e)
		h.each = func(visit func(uint64)) {
			for i := range a.length(t) {
				visit(a.run(t.get, uint64(i)))
			}
		}
	}
	a.externs.holders = append(a.externs.holders, weak.Make(h))
	return h
}

func (x *externs) add(value goja.Value) uint64 {
	if goja.IsNull(value) {
		return 0
	}
	if x.values == nil {
		x.values = map[uint64]goja.Value{}
	}
	x.last++
	x.values[x.last] = value
	return x.last
}

func (x *externs) get(handle uint64) goja.Value {
	if value, ok := x.values[handle]; ok {
		return value
	}
	return goja.Null()
}

func (x *externs) sweep() {
	if int(x.last-x.swept)*slotsPerHandle <= x.slots {
		return
	}
	live := map[uint64]goja.Value{}
	x.swept, x.slots = x.last, 0
	x.holders = slices.DeleteFunc(x.holders, func(pointer weak.Pointer[holder]) bool {
		h := pointer.Value()
		if h == nil {
			return true
		}
		h.each(func(handle uint64) {
			if x.slots++; handle != 0 {
				live[handle] = x.get(handle)
			}
		})
		return false
	})
	x.values = live
}
