package blobstore

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
)

// Range is a run of an object's bytes.
type Range struct{ Offset, Length int64 }

// Reader reads an object as it was when opened, through any overwrite or
// delete. It gives the right bytes or an error. It is for one goroutine at a time.
type Reader struct {
	Object *Object
	bytes  *blob.Reader
}

// Open returns a reader of the range that choose picks, or with a nil choose
// of the whole object. It calls choose again if the object changes meanwhile.
func (s *Store) Open(ctx context.Context, b *Bucket, key string, choose func(*Object) (Range, error)) (*Reader, error) {
	var previous *Object
	for {
		o, err := s.Stat(ctx, b, key)
		if err != nil {
			return nil, err
		}
		if previous != nil && previous.revision == o.revision {
			return nil, fmt.Errorf("%w: object %q names a blob that has no record", ErrCorrupt, key)
		}
		r := Range{Length: o.Size}
		if choose != nil {
			if r, err = choose(o); err != nil {
				return nil, err
			}
			if r.Offset < 0 || r.Length < 0 || r.Length > o.Size-r.Offset {
				return nil, ErrRange
			}
		}
		bytes, err := s.blobs.Open(ctx, o.blob, r.Offset, r.Length)
		if err == nil {
			return &Reader{Object: o, bytes: bytes}, nil
		}
		if !errors.Is(err, blob.ErrGone) {
			return nil, fmt.Errorf("open %q: %w", key, err)
		}
		previous = o
	}
}

// Len returns the number of bytes left.
func (r *Reader) Len() int64 { return r.bytes.Len() }

// Narrow limits the reader to a range of the bytes that are left.
func (r *Reader) Narrow(to Range) { r.bytes.Narrow(to.Offset, to.Length) }

// Prime reads and verifies the first bytes, so that a caller can still answer
// with an error if they are beyond repair.
func (r *Reader) Prime() error { return r.bytes.Prime() }

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (int, error) { return r.bytes.Read(p) }

// WriteTo implements io.WriterTo, and copies nothing on the way.
func (r *Reader) WriteTo(w io.Writer) (int64, error) { return r.bytes.WriteTo(w) }

// Close lets the bytes go. It may be called again.
func (r *Reader) Close() error {
	r.bytes.Close()
	return nil
}
