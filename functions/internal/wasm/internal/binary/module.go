package binary

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// Field is the name under which each import is sought, in a module whose name
// is the import's index. wazero links whole modules, and JavaScript single values.
const Field = "it"

// Import is something that a module needs.
type Import struct {
	Module, Name string
	Type
}

// Export is something that a module offers.
type Export struct {
	Name  string
	Index uint32 // among things of its kind
	Type
}

// Module is the outline of a module.
type Module struct {
	Imports    []Import
	Exports    []Export
	Holders    []Export // added exports: the module's own tables and globals of externrefs
	Signatures []Signature
	Custom     map[string][][]byte

	things [Global + 1][]Type // by kind and index
	out    sections
}

// Adapt outlines a module and rewrites it for wazero: see Field, Holders and meter.
func Adapt(code []byte) (*Module, []byte, error) {
	rest, ok := bytes.CutPrefix(code, []byte(preamble))
	if !ok {
		return nil, nil, errors.New("it does not begin as a WebAssembly module does")
	}
	m := &Module{Custom: map[string][][]byte{}, out: sections{}}
	r, expected := &reader{rest: rest}, sectionOrder
	for r.more() {
		id, section := r.byte(), &reader{rest: r.sized()}
		if id == customSection {
			name := string(section.sized())
			m.Custom[name] = append(m.Custom[name], bytes.Clone(section.rest))
		} else if _, expected, ok = strings.Cut(expected, string(rune(id))); ok {
			m.read(id, section)
		} else {
			r.unsupported("a section out of order, or section", uint32(id))
		}
		if section.err != nil {
			r.fail(section.err)
		}
	}
	if r.err != nil {
		return nil, nil, r.err
	}
	for _, holder := range m.Holders {
		m.out.export(holder.Name, holder.Kind, int(holder.Index))
	}
	addFuel(m.out)
	adapted := m.out.encode()
	m.out = nil
	return m, adapted, nil
}

// read takes in a section. Each begins with a number, nearly always a count.
func (m *Module) read(id byte, r *reader) {
	whole := reader{rest: r.rest}
	kept := &vector{count: int(whole.number()), items: slices.Clip(whole.rest)}
	switch id {
	case typeSection:
		r.each(func() { m.Signatures = append(m.Signatures, r.signature()) })
	case importSection:
		r.each(func() { m.readImport(r) })
	case functionSection:
		r.each(func() { m.declare(r, Function) })
	case tableSection:
		r.each(func() { m.define(r, Table) })
	case memorySection:
		r.each(func() { m.declare(r, Memory) })
	case globalSection:
		r.each(func() { m.define(r, Global) })
	case exportSection:
		r.each(func() { m.readExport(r) })
	case codeSection:
		meter := newMeter(len(m.things[Global]), len(m.things[Table]))
		r.each(func() { m.out.add(id, sized(meter.function(r))) })
	default:
		r.number()
		r.rest = nil
	}
	if r.more() {
		r.fail(fmt.Errorf("section %d is longer than its content", id))
	}
	if id != importSection && id != codeSection {
		m.out[id] = kept
	}
}

func (m *Module) readImport(r *reader) {
	i := Import{Module: string(r.sized()), Name: string(r.sized())}
	start := r.rest
	i.Type = m.declare(r, r.kind())
	m.out.add(importSection, name(strconv.Itoa(len(m.Imports))), name(Field), r.since(start))
	m.Imports = append(m.Imports, i)
}

func (m *Module) readExport(r *reader) {
	name, kind := string(r.sized()), r.kind()
	index := r.index(kind.String(), len(m.things[kind]))
	if r.err == nil {
		m.Exports = append(m.Exports, Export{Name: name, Index: index, Type: m.things[kind][index]})
	}
}

func (m *Module) declare(r *reader, kind Kind) Type {
	t := Type{Kind: kind}
	switch kind {
	case Function:
		if index := r.index("type", len(m.Signatures)); r.err == nil {
			t.Signature = m.Signatures[index]
		}
	case Table:
		if t.Value = r.valueType(); r.limits() > limits.WasmTableEntries {
			r.fail(fmt.Errorf("a table has more than %d entries", limits.WasmTableEntries))
		}
	case Memory:
		if r.limits() > limits.WasmMemoryBytes>>16 {
			r.fail(fmt.Errorf("its memory starts above the limit of %d MiB", limits.WasmMemoryBytes>>20))
		}
	case Global:
		t.Value, t.Mutable = r.valueType(), r.byte() == 1
	}
	m.things[kind] = append(m.things[kind], t)
	return t
}

// define reads a table or a global of the module's own.
func (m *Module) define(r *reader, kind Kind) {
	index := len(m.things[kind])
	if t := m.declare(r, kind); t.Value == ExternRef {
		m.Holders = append(m.Holders, Export{Name: fmt.Sprint("\x00", kind, index), Index: uint32(index), Type: t})
	}
	r.globals = len(m.things[Global])
	for done := kind != Global; !done && r.err == nil; { // its initial value
		op, _ := r.instruction()
		done = op == opEnd
	}
}
