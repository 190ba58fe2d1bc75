package wasm

import (
	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// memory is a linear memory. It allocates for wazero, in order to learn when it
// grows, and from Go's heap, so that the guard counts it.
type memory struct {
	export
	data     []byte
	maxBytes uint64
	buffer   *goja.ArrayBuffer // JavaScript's view of data, until it grows
}

// Allocate makes m the memory of the module being instantiated.
func (m *memory) Allocate(_, maxBytes uint64) experimental.LinearMemory {
	m.maxBytes = maxBytes
	return m
}

// Reallocate grows the memory. Spare room makes growing by single pages cheap.
func (m *memory) Reallocate(size uint64) []byte {
	m.detach()
	if m.data == nil || size > uint64(cap(m.data)) {
		room := min(max(size, uint64(len(m.data))*5/4), m.maxBytes)
		m.data = append(make([]byte, 0, room), m.data...)
	}
	m.data = m.data[:size]
	return m.data
}

// Free leaves the memory to the garbage collector.
func (*memory) Free() {}

func (m *memory) detach() {
	if m.buffer != nil {
		m.buffer.Detach()
		m.buffer = nil
	}
}

func (a *API) memoryClass() *js.Class[memory] {
	c := js.NewClass(a.Realm, "Memory", func(call js.Call) *memory {
		sizes := a.sizes(call.Argument(0), limits.WasmMemoryBytes/pageBytes)
		if a.Flag(call.Argument(0), "shared") {
			panic(a.NewTypeError("shared memory is not supported: a script has one thread"))
		}
		m := &memory{export: export{name: binary.Field, Type: binary.Type{Kind: binary.Memory}}}
		m.module = a.engine().single(binary.NewStore(m.Type, sizes), &links{memory: m})
		return m
	})
	c.Getter("buffer", func(m *memory) any {
		if m.buffer == nil || m.buffer.Detached() { // as by transfer()
			m.buffer = new(a.NewArrayBuffer(m.data[:len(m.data):len(m.data)]))
		}
		return a.ToValue(*m.buffer)
	})
	c.Method("grow", func(m *memory, call js.Call) goja.Value {
		before, ok := m.module.ExportedMemory(m.name).Grow(a.size(call.Argument(0), "the number of pages"))
		if !ok {
			panic(a.NewError("RangeError", "the memory cannot grow past %d pages", m.maxBytes/pageBytes))
		}
		m.detach()
		return a.ToValue(before)
	})
	return c
}
