package binary

const (
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opLocalGet     = 0x20
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableGet     = 0x25
	opTableSet     = 0x26
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32LessThan  = 0x48
	opI32Sub       = 0x6b
	opI32ShiftR    = 0x76
	opRefNull      = 0xd0
	opRefFunc      = 0xd2
	opBulk         = 0xfc
	opVector       = 0xfd

	// After opBulk.
	bulkMemoryInit = 8
	bulkMemoryCopy = 10
	bulkMemoryFill = 11
	bulkTableInit  = 12
	bulkTableCopy  = 14
	bulkTableGrow  = 15
	bulkTableSize  = 16
	bulkTableFill  = 17

	noResult = 0x40 // a block's type
)

// instruction passes over one instruction. It returns the opcode and, if that
// is a prefix, the number that follows.
func (r *reader) instruction() (op byte, operand uint32) {
	switch op = r.byte(); {
	case op == opGlobalGet, op == opGlobalSet:
		r.index("global", r.globals)
	case op == opTableGet, op == opTableSet:
		r.index("table", r.tables)
	case op >= 0x45 && op <= 0xc4, // arithmetic
		op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == opDrop, op == 0x1b, op == 0xd1:
	case op <= opIf, op == 0x0c, op == 0x0d, op == opCall, op == 0x12, // blocks, branches and direct calls
		op >= opLocalGet && op < opGlobalGet, op >= 0x3f && op <= opI64Const, op == opRefNull, op == opRefFunc:
		r.skipNumber()
	case op == opCallIndirect, op == 0x13: // and its tail call
		r.skipNumber()
		r.index("table", r.tables)
	case op >= 0x28 && op <= 0x3e: // loads and stores
		r.skipNumber()
		r.skipNumber()
	case op == 0x0e: // br_table
		r.each(r.skipNumber)
		r.skipNumber()
	case op == 0x1c: // select with types
		r.valueTypes()
	case op == opF32Const:
		r.take(4)
	case op == opF64Const:
		r.take(8)
	case op == opBulk:
		operand = r.number()
		r.bulkOperands(operand)
	case op == opVector:
		operand = r.number()
		r.vectorOperands(operand)
	default:
		r.unsupported("instruction", uint32(op))
	}
	return op, operand
}

func (r *reader) bulkOperands(op uint32) {
	switch {
	case op < bulkMemoryInit: // conversions
	case op > bulkTableFill:
		r.unsupported("instruction 0xfc", op)
	case op == bulkTableCopy:
		r.index("table", r.tables)
		r.index("table", r.tables)
	case op == bulkTableInit:
		r.skipNumber()
		r.index("table", r.tables)
	case op >= bulkTableGrow:
		r.index("table", r.tables)
	case op == bulkMemoryInit, op == bulkMemoryCopy:
		r.skipNumber()
		r.skipNumber()
	default:
		r.skipNumber()
	}
}

func (r *reader) vectorOperands(op uint32) {
	if op <= 0x0b || op >= 0x54 && op <= 0x5d { // an address
		r.skipNumber()
		r.skipNumber()
	}
	switch {
	case op == 0x0c, op == 0x0d: // a constant or a shuffle
		r.take(16)
	case op >= 0x15 && op <= 0x22, op >= 0x54 && op <= 0x5b: // a lane
		r.take(1)
	case op > 0xff:
		r.unsupported("instruction 0xfd", op)
	}
}

func constant(n int32) []byte { return appendSigned([]byte{opI32Const}, int64(n)) }

func appendSigned(code []byte, n int64) []byte {
	for ; n < -0x40 || n >= 0x40; n >>= 7 {
		code = append(code, byte(n)|0x80)
	}
	return append(code, byte(n)&0x7f)
}
