package blob

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/kvstore"
)

// Reader reads a range of a blob. Every byte is verified before it is given out.
type Reader struct {
	store  *Store
	ctx    context.Context
	pieces []piece       // not yet fetched
	chunk  segment.Chunk // fetched, and not yet given out
	left   int64
	pinned []uint64
	begun  bool
	closed bool

	onePiece [1]piece // most readers need no more, and so no further allocation
	onePin   [1]uint64
}

// Len returns the number of bytes left.
func (r *Reader) Len() int64 { return r.left }

// Narrow limits the reader to a range of what is left.
func (r *Reader) Narrow(offset, length int64) {
	offset = min(max(offset, 0), r.left)
	length = min(max(length, 0), r.left-offset)
	r.left = length

	take := func(size int64) (from, n int64) {
		from = min(offset, size)
		n = min(length, size-from)
		offset, length = offset-from, length-n
		return from, n
	}
	from, n := take(int64(len(r.chunk.Data)))
	r.chunk.Data = r.chunk.Data[from : from+n]
	kept := r.pieces[:0]
	for _, p := range r.pieces {
		if from, n := take(p.length); n > 0 {
			p.offset, p.length = p.offset+from, n
			kept = append(kept, p)
		}
	}
	r.pieces = kept
}

// Prime fetches the next bytes, so that a failure shows before any is promised.
func (r *Reader) Prime() error {
	if r.closed {
		return fs.ErrClosed
	}
	if len(r.chunk.Data) > 0 || len(r.pieces) == 0 {
		return nil
	}
	r.chunk.Release()
	p := &r.pieces[0]
	if r.begun { // in a long read, healing may have moved a shard
		r.follow(r.ctx, p)
	}
	first := !r.begun
	r.begun = true
	var err error
	if r.chunk, err = r.fetch(p); err != nil {
		// That may also have happened since the reader was opened, or on another node just now.
		if first || r.follow(kvstore.AsOf(r.ctx, time.Now()), p) {
			return r.Prime()
		}
		return err
	}
	n := int64(len(r.chunk.Data))
	if p.offset, p.length = p.offset+n, p.length-n; p.length == 0 {
		r.pieces = r.pieces[1:]
	}
	return nil
}

// follow brings p's layout up to date, and reports whether it has changed.
func (r *Reader) follow(ctx context.Context, p *piece) bool {
	seg, err := r.store.loadSegment(ctx, p.layout.ID)
	if err != nil || slices.Equal(seg.Drives, p.layout.Drives) {
		return false
	}
	p.layout = seg.Layout
	return true
}

// Read implements io.Reader.
func (r *Reader) Read(p []byte) (int, error) {
	if err := r.Prime(); err != nil {
		return 0, err
	}
	if r.left == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.chunk.Data)
	r.consume(n)
	return n, nil
}

// WriteTo sends the bytes to w straight from the buffers they were verified in.
func (r *Reader) WriteTo(w io.Writer) (written int64, err error) {
	for r.left > 0 && err == nil {
		if err = r.Prime(); err == nil {
			var n int
			n, err = w.Write(r.chunk.Data)
			r.consume(n)
			written += int64(n)
		}
	}
	return written, err
}

func (r *Reader) consume(n int) { r.chunk.Data, r.left = r.chunk.Data[n:], r.left-int64(n) }

// Close lets the segments go. It may be called again, but not during a read.
func (r *Reader) Close() {
	r.chunk.Release()
	for _, id := range r.pinned {
		r.store.readers.done(id)
	}
	r.pieces, r.pinned, r.closed = nil, nil, true
}
