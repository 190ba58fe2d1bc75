package streams

import (
	"math"

	"github.com/dop251/goja"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// view is a range of a buffer that no script can reach.
type view struct {
	buffer         []byte
	offset, length int
	class          string // of the array that it is given back as
}

func viewOf(data []byte) view { return view{buffer: data, length: len(data), class: "Uint8Array"} }

func (v view) data() []byte { return v.buffer[v.offset : v.offset+v.length] }

func (v view) elementSize() int {
	switch v.class {
	case "Int16Array", "Uint16Array", "Float16Array":
		return 2
	case "Int32Array", "Uint32Array", "Float32Array":
		return 4
	case "BigInt64Array", "BigUint64Array", "Float64Array":
		return 8
	}
	return 1
}

// inspect describes a typed array or DataView. The view is safe to keep only
// once the buffer has been detached.
func (a *API) inspect(value goja.Value) (view, goja.ArrayBuffer) {
	if object, ok := value.(*goja.Object); ok && a.IsView(object) {
		number := func(name string) int { return int(a.Member(object, name).ToInteger()) }
		v := view{offset: number("byteOffset"), length: number("byteLength"), class: "DataView"}
		if tag := object.GetSymbol(goja.SymToStringTag); goja.IsString(tag) {
			v.class = tag.String()
		}
		// A script can shadow these properties, so they are checked against the buffer.
		if buffer, ok := a.Member(object, "buffer").Export().(goja.ArrayBuffer); ok && !buffer.Detached() {
			if v.buffer = buffer.Bytes(); v.offset >= 0 && v.length >= 0 && v.length <= len(v.buffer)-v.offset {
				return v, buffer
			}
		}
	}
	panic(a.NewTypeError("a typed array or a DataView was expected, over a buffer that is not detached"))
}

// expose hands a view, and its whole buffer, over to the script.
func (a *API) expose(v view) goja.Value { return a.exposeIn(a.NewArrayBuffer(v.buffer), v) }

func (a *API) exposeIn(buffer goja.ArrayBuffer, v view) goja.Value {
	return a.Construct(a.Member(a.GlobalObject(), v.class), a.ToValue(buffer), a.ToValue(v.offset), a.ToValue(v.length/v.elementSize()))
}

// byteCount converts a length that a script gave.
func (a *API) byteCount(value goja.Value) int64 {
	const maxSafeInteger = 1<<53 - 1
	if goja.IsBigInt(value) {
		value = a.ToValue(value.String())
	}
	count := value.ToFloat()
	if count != math.Trunc(count) || count < 0 || count > maxSafeInteger {
		panic(a.NewTypeError("a length must be a whole number of bytes from 0 to 2^53-1"))
	}
	return int64(count)
}

// allocationSize converts an autoAllocateChunkSize, which may be missing.
func (a *API) allocationSize(value goja.Value) int {
	if value == nil {
		return 0
	}
	size := a.byteCount(value)
	if size == 0 || size > limits.MemoryBytes {
		panic(a.NewTypeError("autoAllocateChunkSize must be from 1 to %d", limits.MemoryBytes))
	}
	return int(size)
}

// chunkBytes reads a chunk of a native byte stream. Like Cloudflare's, it takes text too.
func (a *API) chunkBytes(chunk goja.Value) []byte {
	if goja.IsString(chunk) {
		return []byte(chunk.String())
	}
	data, ok := a.Bytes(chunk)
	if !ok {
		panic(a.NewTypeError("this stream takes only bytes: write an ArrayBuffer, a view of one or a string"))
	}
	return data
}
