package binary

import (
	"encoding/binary"
	"slices"
)

// The modules made here supply what wazero's Go API lacks. Each offers its
// subject as Field, and imports, if anything, from the module "0".

// NewStore makes a module that has a table or a memory.
func NewStore(t Type, l Limits) []byte {
	s := sections{}
	if t.Kind == Table {
		s.add(tableSection, t.encode(l))
	} else {
		s.add(memorySection, t.encode(l))
	}
	s.export(Field, t.Kind, 0)
	return s.encode()
}

// NewGlobal makes a module that has a global. A reference starts as null, and a number as bits.
func NewGlobal(t Type, bits uint64) []byte {
	initial := []byte{opRefNull, t.Value}
	switch t.Value {
	case I32:
		initial = constant(int32(bits))
	case I64:
		initial = appendSigned([]byte{opI64Const}, int64(bits))
	case F32:
		initial = binary.LittleEndian.AppendUint32([]byte{opF32Const}, uint32(bits))
	case F64:
		initial = binary.LittleEndian.AppendUint64([]byte{opF64Const}, bits)
	}
	s := sections{}
	s.add(globalSection, t.encode(Limits{}), initial, []byte{opEnd})
	s.export(Field, Global, 0)
	return s.encode()
}

// Alias makes a module that passes on another's table, memory or global. For a
// table it also has the functions get, set, grow and size.
func Alias(field string, t Type) []byte {
	s := sections{}
	s.add(importSection, name("0"), name(field), []byte{byte(t.Kind)}, t.encode(Limits{}))
	s.export(Field, t.Kind, 0)
	if t.Kind == Table {
		index, element := string([]byte{I32}), string([]byte{t.Value})
		s.function("get", Signature{index, element}, opTableGet, 0)
		s.function("set", Signature{index + element, ""}, opTableSet, 0)
		s.function("grow", Signature{element + index, index}, opBulk, bulkTableGrow, 0)
		s.function("size", Signature{"", index}, opBulk, bulkTableSize, 0)
	}
	return s.encode()
}

// Relay makes a module whose function calls an imported one. Its function ref
// returns a funcref of it.
func Relay(sig Signature) []byte {
	s := sections{}
	s.add(typeSection, sig.encode())
	s.add(importSection, name("0"), name(Field), []byte{byte(Function), 0})
	s.function(Field, sig, opCall, 0)
	s.function("ref", Signature{Results: string([]byte{FuncRef})}, opRefFunc, 1)
	return s.encode()
}

// Caller makes a module whose function load puts a funcref in its table, and
// whose function calls what is there.
func Caller(sig Signature) []byte {
	s := sections{}
	s.add(tableSection, Type{Kind: Table, Value: FuncRef}.encode(Limits{Min: 1}))
	s.function(Field, sig, opI32Const, 0, opCallIndirect, 0, 0)
	s.function("load", Signature{Params: string([]byte{I32, FuncRef})}, opTableSet, 0)
	return s.encode()
}

// function adds an exported function that pushes its parameters and runs code.
// Each function has a type of its own, so the two have the same index.
func (s sections) function(field string, sig Signature, code ...byte) {
	s.add(typeSection, sig.encode())
	index := s[typeSection].count - 1
	s.add(functionSection, number(index))
	s.export(field, Function, index)
	body := []byte{0} // no locals
	for i := range len(sig.Params) {
		body = append(append(body, opLocalGet), number(i)...)
	}
	s.add(codeSection, sized(slices.Concat(body, code, []byte{opEnd})))
}
