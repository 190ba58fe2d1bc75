package sqlite

import (
	"fmt"
	"io"
	"slices"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

const blockBytes = limits.ScratchBlockBytes

// residentBlocks of each temporary file stay in memory. A sort reads sixteen
// runs at once, and writes one.
const residentBlocks = 32

// space hands out a database's blocks of Scratch, counting from one so that zero can mean none.
type space struct {
	scratch Scratch
	err     error // its first
	last    uint32
	free    []uint32
}

func (s *space) allocate() (number uint32) {
	if n := len(s.free); n > 0 {
		number, s.free = s.free[n-1], s.free[:n-1]
		return number
	}
	if s.last++; int64(s.last)*blockBytes > limits.ScratchBytes {
		s.err = fmt.Errorf("the transaction needs more than %d GiB for its journals and sorts", limits.ScratchBytes>>30)
	}
	return s.last
}

// release takes a block back, and gives up the whole space once none is in use.
func (s *space) release(number uint32) {
	if s.free = append(s.free, number); len(s.free) == int(s.last) && s.err == nil {
		s.last, s.free, s.err = 0, nil, s.scratch.Clear()
	}
}

// tempFile is a journal, a sort's runs or a transient table.
type tempFile struct {
	private
	space    *space
	size     int64
	blocks   []block
	resident []int // the blocks that have data, the least recently used first
}

type block struct {
	data   []byte // as long as it needs to be; zeros follow
	number uint32 // in Scratch, or zero
	dirty  bool
}

func (f *tempFile) Size() (int64, error) { return f.size, nil }

func (f *tempFile) Close() error {
	f.keep(0)
	return nil
}

func (f *tempFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if left := max(f.size-offset, 0); left < int64(len(p)) {
		p, err = p[:left], io.EOF
	}
	if failed := f.each(p, offset, func(b *block, at int, part []byte) { copy(part, b.data[at:]) }); failed != nil {
		return 0, failed
	}
	return len(p), err
}

func (f *tempFile) WriteAt(p []byte, offset int64) (int, error) {
	f.size = max(f.size, offset+int64(len(p)))
	return len(p), f.each(p, offset, func(b *block, at int, part []byte) {
		copy(b.data[at:], part)
		b.dirty = true
	})
}

// each calls fn for every part of p that falls in one block.
func (f *tempFile) each(p []byte, offset int64, fn func(b *block, at int, part []byte)) error {
	for len(p) > 0 {
		b, at := f.load(int(offset/blockBytes)), int(offset%blockBytes)
		if f.space.err != nil {
			break
		}
		n := min(len(p), blockBytes-at)
		b.data = append(b.data, make([]byte, max(at+n-len(b.data), 0))...)
		fn(b, at, p[:n])
		p, offset = p[n:], offset+int64(n)
	}
	return f.space.err
}

func (f *tempFile) load(i int) *block {
	f.blocks = append(f.blocks, make([]block, max(i+1-len(f.blocks), 0))...)
	b, s := &f.blocks[i], f.space
	if at := slices.Index(f.resident, i); at >= 0 {
		copy(f.resident[at:], f.resident[at+1:])
		f.resident[len(f.resident)-1] = i
		return b
	}
	if len(f.resident) == residentBlocks {
		f.evict(&f.blocks[f.resident[0]])
		f.resident = slices.Delete(f.resident, 0, 1)
	}
	f.resident = append(f.resident, i)
	if b.number != 0 && s.err == nil {
		b.data, s.err = s.scratch.ReadBlock(b.number - 1)
	}
	return b
}

func (f *tempFile) evict(b *block) {
	s := f.space
	if b.dirty && b.number == 0 {
		b.number = s.allocate()
	}
	if b.dirty && s.err == nil {
		s.err = s.scratch.WriteBlock(b.number-1, append(b.data, make([]byte, blockBytes-len(b.data))...))
	}
	b.data, b.dirty = nil, false
}

// Truncate keeps the block of a small journal, which the next transaction will want.
// What lies past the end is not cleared, since SQLite reads only what it has written.
func (f *tempFile) Truncate(size int64) error {
	f.size = min(f.size, size)
	if len(f.blocks) > 1 {
		f.keep(min(int((f.size+blockBytes-1)/blockBytes), len(f.blocks)))
	}
	return nil
}

// keep frees all but the first n blocks.
func (f *tempFile) keep(n int) {
	for _, b := range f.blocks[n:] {
		if b.number != 0 {
			f.space.release(b.number)
		}
	}
	f.blocks = slices.Delete(f.blocks, n, len(f.blocks))
	f.resident = slices.DeleteFunc(f.resident, func(i int) bool { return i >= n })
}
