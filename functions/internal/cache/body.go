package cache

import (
	"bytes"
	"io"
	"sync"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

// blockBytes is the size of every block of a body but its last.
const blockBytes = 32 << 10

// fill reads a body into e, and reports whether there was room for all of it.
func (s *Store) fill(e *entry, body io.Reader) (bool, error) {
	for e.length <= limits.CacheEntryBytes && s.grow(e, blockBytes) {
		block, n := make([]byte, blockBytes), 0
		var err error
		for n < len(block) && err == nil { // io.ReadFull would hide a body that was cut short
			var read int
			read, err = body.Read(block[n:])
			n += read
		}
		if n < len(block) {
			s.grow(e, int64(n-len(block)))
			block = bytes.Clone(block[:n])
		}
		e.blocks, e.length = append(e.blocks, block), e.length+int64(n)
		if err == io.EOF { // a wrapped EOF is a failure, not an end
			return e.length <= limits.CacheEntryBytes, nil
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// reader reads a run of an entry, which it holds until it is closed.
type reader struct {
	store     *Store
	entry     *entry
	next, end int64
	closing   sync.Once
}

func (r *reader) Read(p []byte) (int, error) {
	if r.next == r.end {
		return 0, io.EOF
	}
	n := copy(p[:min(int64(len(p)), r.end-r.next)], r.entry.blocks[r.next/blockBytes][r.next%blockBytes:])
	r.next += int64(n)
	return n, nil
}

func (r *reader) Close() error {
	r.closing.Do(func() { r.store.release(r.entry) })
	return nil
}
