// Package sized holds a body to the length that its sender declared.
package sized

import (
	"fmt"
	"io"
)

// Reader fails a body that is longer or shorter than it may be. It can tell only
// if it is read to its end.
type Reader struct {
	Body     io.Reader // nil for none
	Declared int64     // or -1 if that is not known
	Mismatch error     // is wrapped if the body has another length

	// Limit, if set, can refuse the body for the bytes that it has had so far.
	Limit func(size int64) error

	read int64
}

// Size returns how many bytes have been read.
func (r *Reader) Size() int64 { return r.read }

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (n int, err error) {
	if err = io.EOF; r.Body != nil {
		n, err = r.Body.Read(p)
	}
	r.read += int64(n)
	switch {
	case r.Declared >= 0 && r.read > r.Declared:
		return n, fmt.Errorf("%w: it has more than %d bytes", r.Mismatch, r.Declared)
	case err == io.EOF && r.read < r.Declared:
		return n, fmt.Errorf("%w: it has %d of %d bytes", r.Mismatch, r.read, r.Declared)
	case r.Limit != nil:
		if over := r.Limit(r.read); over != nil {
			return n, over
		}
	}
	return n, err
}
