package binary

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

var errShort = errors.New("the module ends too soon")

// reader consumes bytes. After its first error it has none left, so loops end
// and callers check once.
type reader struct {
	rest []byte
	err  error

	globals, tables int // that instructions may name
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

func (r *reader) unsupported(what string, code uint32) {
	r.fail(fmt.Errorf("%s %#x is not supported (nor are threads, exceptions, GC types and 64-bit memory)", what, code))
}

func (r *reader) more() bool { return len(r.rest) > 0 }

func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.rest)) {
		r.fail(errShort)
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) number() uint32 {
	value, n := binary.Uvarint(r.rest)
	if n <= 0 || value > math.MaxUint32 {
		r.fail(errors.New("a number is malformed"))
		return 0
	}
	r.rest = r.rest[n:]
	return uint32(value)
}

// skipNumber passes over an integer of any width and sign.
func (r *reader) skipNumber() {
	for more := true; more; {
		more = r.byte() >= 0x80
	}
}

func (r *reader) sized() []byte { return r.take(r.number()) }

// each calls item for every element of a vector.
func (r *reader) each(item func()) {
	for n := r.number(); n > 0 && r.err == nil; n-- {
		item()
	}
}

// since returns what has been consumed since rest was start.
func (r *reader) since(start []byte) []byte { return start[:len(start)-len(r.rest)] }

func (r *reader) kind() Kind {
	kind := Kind(r.byte())
	if kind > Global {
		r.unsupported("import or export kind", uint32(kind))
		return Function
	}
	return kind
}

func (r *reader) index(of string, count int) uint32 {
	index := r.number()
	if uint64(index) >= uint64(count) {
		r.fail(fmt.Errorf("%s %d is out of range", of, index))
	}
	return index
}
