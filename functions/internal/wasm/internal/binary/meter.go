package binary

import (
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

const (
	fullTank  = 1 << 16 // a few milliseconds of work at most
	unitShift = 7       // a unit of fuel pays for 128 bytes of code, or of memory moved
)

// meter makes a module's code return to Go every so often.
//
// Go cannot preempt machine code that it did not compile, and a runner has one
// processor, so a Wasm loop would stop the guard and the garbage collector with
// it. wazero's own remedy leaves the machine code at every iteration, and is a
// hundred times slower. Here each function, loop and bulk instruction takes
// fuel from a global. When that runs out the code grows an empty table by
// nothing, which wazero does in Go. Unlike an import, an added global or table
// renumbers nothing.
type meter struct {
	globals, tables int    // the module's own
	take, rest      []byte // go before and after the code that gives a cost
	bulk            []byte
}

func newMeter(globals, tables int) *meter {
	get := func(i int) []byte { return append([]byte{opGlobalGet}, number(globals+i)...) }
	set := func(i int) []byte { return append([]byte{opGlobalSet}, number(globals+i)...) }
	const fuel, length = 0, 1
	m := &meter{globals: globals, tables: tables, take: get(fuel)}
	m.rest = slices.Concat(
		[]byte{opI32Sub}, set(fuel),
		get(fuel), constant(0), []byte{opI32LessThan, opIf, noResult},
		[]byte{opRefNull, FuncRef}, constant(0), []byte{opBulk, bulkTableGrow}, number(tables), []byte{opDrop},
		constant(fullTank), set(fuel), []byte{opEnd})
	m.bulk = slices.Concat(set(length), m.take, get(length), constant(unitShift), []byte{opI32ShiftR}, m.rest, get(length))
	return m
}

// addFuel adds the globals and the table that metered code uses.
func addFuel(s sections) {
	for range 2 {
		s.add(globalSection, []byte{I32, 1}, constant(0), []byte{opEnd})
	}
	s.add(tableSection, Type{Kind: Table, Value: FuncRef}.encode(Limits{Bounded: true}))
}

// function rewrites one entry of the code section.
func (m *meter) function(section *reader) []byte {
	body := section.sized()
	r := &reader{rest: body, globals: m.globals, tables: m.tables} // so the code cannot reach its fuel
	var locals uint64
	r.each(func() {
		locals += uint64(r.number())
		r.valueType()
	})
	if locals > limits.WasmLocals {
		r.fail(fmt.Errorf("a function has more than %d locals", limits.WasmLocals))
	}
	// Between two charges no instruction runs twice, so the body's size bounds the work.
	charge := slices.Concat(m.take, constant(int32(1+len(body)>>unitShift)), m.rest)
	out := slices.Concat(r.since(body), charge)
	for r.more() {
		start := r.rest
		op, operand := r.instruction()
		if op == opBulk && takesLength(operand) {
			out = append(out, m.bulk...)
		}
		if out = append(out, r.since(start)...); op == opLoop {
			out = append(out, charge...)
		}
	}
	if r.err != nil {
		section.fail(r.err)
	}
	return out
}

func takesLength(bulkOp uint32) bool {
	switch bulkOp {
	case bulkMemoryInit, bulkMemoryCopy, bulkMemoryFill, bulkTableInit, bulkTableCopy, bulkTableFill:
		return true
	}
	return false
}
