// Package binary reads and writes as much of WebAssembly's binary format as it
// takes to put the JavaScript API on wazero. It does not validate: wazero does.
package binary

const preamble = "\x00asm\x01\x00\x00\x00"

const (
	customSection = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection

	sectionOrder = "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0c\x0a\x0b"
)

// The types of values.
const (
	I32       byte = 0x7f
	I64       byte = 0x7e
	F32       byte = 0x7d
	F64       byte = 0x7c
	V128      byte = 0x7b
	FuncRef   byte = 0x70
	ExternRef byte = 0x6f
)

// Kind is what can be imported or exported.
type Kind byte

// The kinds, with their codes.
const (
	Function Kind = iota
	Table
	Memory
	Global
)

func (k Kind) String() string { return [...]string{"function", "table", "memory", "global"}[k] }

// Signature is the type of a function. Each byte is the type of a value.
type Signature struct{ Params, Results string }

func (s Signature) encode() []byte {
	return append(append([]byte{0x60}, sized([]byte(s.Params))...), sized([]byte(s.Results))...)
}

// Type describes a function, table, memory or global.
type Type struct {
	Kind      Kind
	Signature Signature // of a function
	Value     byte      // of a global, or of a table's elements
	Mutable   bool      // of a global
}

// Limits are the sizes of a table or a memory.
type Limits struct {
	Min, Max int
	Bounded  bool // Max applies
}

// encode leaves functions out, whose types are given by index.
func (t Type) encode(l Limits) []byte {
	limits := append([]byte{0}, number(l.Min)...)
	if l.Bounded {
		limits = append(limits, number(l.Max)...)
		limits[0] = 1
	}
	switch {
	case t.Kind == Memory:
		return limits
	case t.Kind == Table:
		return append([]byte{t.Value}, limits...)
	case t.Mutable:
		return []byte{t.Value, 1}
	}
	return []byte{t.Value, 0}
}

func (r *reader) valueType() byte {
	t := r.byte()
	if (t < V128 || t > I32) && t != FuncRef && t != ExternRef {
		r.unsupported("value type", uint32(t))
	}
	return t
}

func (r *reader) valueTypes() string {
	var types []byte
	r.each(func() { types = append(types, r.valueType()) })
	return string(types)
}

func (r *reader) signature() Signature {
	if form := r.byte(); form != 0x60 {
		r.unsupported("type", uint32(form))
	}
	return Signature{Params: r.valueTypes(), Results: r.valueTypes()}
}

// limits returns the minimum.
func (r *reader) limits() uint32 {
	flags := r.byte()
	if flags > 1 {
		r.unsupported("memory or table flag", uint32(flags))
	}
	least := r.number()
	if flags == 1 {
		r.number()
	}
	return least
}
