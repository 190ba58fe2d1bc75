package wasm

import (
	"math"
	"math/big"
	"strings"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/api"

	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

func (a *API) toWasm(valueType byte, value goja.Value) uint64 {
	switch valueType {
	case binary.I32:
		n := math.Mod(a.number(value), 1<<32)
		if math.IsNaN(n) {
			return 0
		}
		return uint64(uint32(int64(n)))
	case binary.I64:
		return uint64(a.asInt64(value).Export().(*big.Int).Int64())
	case binary.F32:
		return api.EncodeF32(float32(a.number(value)))
	case binary.F64:
		return api.EncodeF64(a.number(value))
	case binary.ExternRef:
		return a.externs.add(value)
	case binary.FuncRef:
		return a.toFuncref(value)
	}
	panic(a.noVectors())
}

func (a *API) number(value goja.Value) float64 {
	if goja.IsBigInt(value) {
		panic(a.NewTypeError("Cannot convert a BigInt value to a number"))
	}
	return value.ToFloat()
}

// fromWasm converts a value that came from origin, or from a caller that is not known.
func (a *API) fromWasm(valueType byte, bits uint64, origin api.Module) goja.Value {
	switch valueType {
	case binary.I32:
		return a.ToValue(int32(bits))
	case binary.I64:
		return a.ToValue(big.NewInt(int64(bits)))
	case binary.F32:
		return a.ToValue(float64(api.DecodeF32(bits)))
	case binary.F64:
		return a.ToValue(api.DecodeF64(bits))
	case binary.ExternRef:
		return a.externs.get(bits)
	case binary.FuncRef:
		return a.fromFuncref(bits, origin)
	}
	panic(a.noVectors())
}

func (a *API) refuseVectors(types string) {
	if strings.IndexByte(types, binary.V128) >= 0 {
		panic(a.noVectors())
	}
}

func (a *API) noVectors() *goja.Object {
	return a.NewTypeError("a v128 cannot pass between JavaScript and WebAssembly")
}

// valueType reads a type's name.
func (a *API) valueType(name goja.Value) byte {
	if name != nil {
		switch name.String() {
		case "i32":
			return binary.I32
		case "i64":
			return binary.I64
		case "f32":
			return binary.F32
		case "f64":
			return binary.F64
		case "externref":
			return binary.ExternRef
		case "anyfunc":
			return binary.FuncRef
		}
	}
	panic(a.NewTypeError("the type must be i32, i64, f32, f64, externref or anyfunc"))
}

// orDefault converts an optional argument.
func (a *API) orDefault(valueType byte, value goja.Value) uint64 {
	if goja.IsUndefined(value) && valueType != binary.ExternRef {
		return 0
	}
	return a.toWasm(valueType, value)
}

func isReference(valueType byte) bool {
	return valueType == binary.FuncRef || valueType == binary.ExternRef
}

// size converts an argument that counts pages or entries.
func (a *API) size(value goja.Value, what string) uint32 {
	if value != nil {
		if n := math.Trunc(value.ToFloat()); n >= 0 && n <= math.MaxUint32 {
			return uint32(n)
		}
	}
	panic(a.NewTypeError("%s must be a number from 0 to %d", what, uint32(math.MaxUint32)))
}

// sizes reads the descriptor of a memory or a table, of which most is our limit.
func (a *API) sizes(descriptor goja.Value, most uint32) binary.Limits {
	initial := a.size(a.Option(descriptor, "initial"), "initial")
	if initial > most {
		panic(a.NewError("RangeError", "initial is %d; the limit is %d", initial, most))
	}
	l := binary.Limits{Min: int(initial)}
	if value := a.Option(descriptor, "maximum"); value != nil {
		maximum := a.size(value, "maximum")
		if maximum < initial {
			panic(a.NewError("RangeError", "maximum is less than initial"))
		}
		l.Max, l.Bounded = int(min(maximum, most)), true
	}
	return l
}
