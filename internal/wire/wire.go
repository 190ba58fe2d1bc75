// Package wire encodes and decodes the fields of stored records: varints and
// length-prefixed bytes, with nothing between them.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed means that a record ended early or had bytes left over.
var ErrMalformed = errors.New("malformed record")

// Writer builds a record.
type Writer []byte

// Uint appends an unsigned varint.
func (w *Writer) Uint(v uint64) { *w = binary.AppendUvarint(*w, v) }

// Int appends a value that is not negative, as an unsigned varint.
func (w *Writer) Int(v int64) { w.Uint(uint64(v)) }

// Bool appends 0 or 1.
func (w *Writer) Bool(v bool) {
	var n uint64
	if v {
		n = 1
	}
	w.Uint(n)
}

// Bytes appends a length and then b.
func (w *Writer) Bytes(b []byte) {
	w.Uint(uint64(len(b)))
	*w = append(*w, b...)
}

// Text appends a length and then s.
func (w *Writer) Text(s string) {
	w.Uint(uint64(len(s)))
	*w = append(*w, s...)
}

// Reader takes a record apart. After the first fault every field reads as
// zero, so a decoder checks once, with Finish.
type Reader struct {
	rest   []byte
	broken bool
}

// NewReader returns a Reader of record.
func NewReader(record []byte) Reader { return Reader{rest: record} }

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// Int reads a value that is not negative.
func (r *Reader) Int() int64 { return int64(r.AtMost(1<<63 - 1)) }

// AtMost reads an unsigned varint that must not exceed limit.
func (r *Reader) AtMost(limit uint64) uint64 {
	v := r.Uint()
	if v > limit {
		r.fail()
		return 0
	}
	return v
}

// Bool reads 0 or 1.
func (r *Reader) Bool() bool { return r.AtMost(1) == 1 }

// Count reads the number of items that follow. Each takes a byte at least, so
// a damaged count cannot cause a large allocation.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(len(r.rest)) {
		r.fail()
		return 0
	}
	return int(n)
}

// Bytes reads length-prefixed bytes. They alias the record.
func (r *Reader) Bytes() []byte {
	n := r.Count()
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Text reads a length-prefixed string.
func (r *Reader) Text() string { return string(r.Bytes()) }

// More reports whether fields remain.
func (r *Reader) More() bool { return len(r.rest) > 0 }

// Err returns ErrMalformed if a field could not be read.
func (r *Reader) Err() error {
	if r.broken {
		return ErrMalformed
	}
	return nil
}

// Finish is Err, and also requires that the whole record was read.
func (r *Reader) Finish() error {
	if r.More() {
		r.fail()
	}
	return r.Err()
}

func (r *Reader) fail() { r.rest, r.broken = nil, true }
