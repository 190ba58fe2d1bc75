// Package scratch lends runners, which have no files, room on the server's disk.
// Its files have no names, so not even a crash leaves one behind.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

const blockBytes = limits.ScratchBlockBytes

var (
	errFull    = errors.New("the server has no scratch space left for large transactions and sorts")
	errNoBlock = errors.New("no such block of scratch space")
	errDamaged = errors.New("a block of scratch space was damaged on the server's disk")
	errClosed  = errors.New("the scratch space is closed")
)

// Space is the room that all files share.
type Space struct {
	dir  string
	free atomic.Int64 // bytes
}

// New returns a space of so many bytes in dir, which is made on demand. An empty
// dir is the system's temporary folder.
func New(dir string, bytes int64) *Space {
	s := &Space{dir: dir}
	s.free.Store(bytes)
	return s
}

// File returns an empty file, which costs nothing until it is written.
func (s *Space) File() *File { return &File{space: s} }

func (s *Space) create() (*os.File, error) {
	if s.dir != "" {
		if err := os.MkdirAll(s.dir, 0o700); err != nil {
			return nil, err
		}
	}
	file, err := os.CreateTemp(s.dir, "scratch-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// File is a row of blocks. They are checked when read, since a rollback copies
// them into a database.
type File struct {
	space *Space

	mu     sync.Mutex
	file   *os.File
	sums   []uint64
	closed bool
}

// Write replaces a block, or adds the next.
func (f *File) Write(number uint32, data []byte) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch offset := int64(number) * blockBytes; {
	case f.closed:
		return errClosed
	case len(data) != blockBytes || int(number) > len(f.sums) || offset >= limits.ScratchBytes:
		return errNoBlock
	case f.file == nil:
		if f.file, err = f.space.create(); err != nil {
			return describe(err)
		}
	}
	if int(number) == len(f.sums) {
		if f.space.free.Add(-blockBytes) < 0 {
			f.space.free.Add(blockBytes)
			return errFull
		}
		f.sums = append(f.sums, 0)
	}
	f.sums[number] = xxh3.Hash(data)
	_, err = f.file.WriteAt(data, int64(number)*blockBytes)
	return describe(err)
}

// Read returns a block as it was written.
func (f *File) Read(number uint32) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if int(number) >= len(f.sums) {
		return nil, errNoBlock
	}
	data := make([]byte, blockBytes)
	if _, err := f.file.ReadAt(data, int64(number)*blockBytes); err != nil {
		return nil, describe(err)
	}
	if xxh3.Hash(data) != f.sums[number] {
		return nil, errDamaged
	}
	return data, nil
}

// Clear gives every block back.
func (f *File) Clear() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted
	}
	f.space.free.Add(int64(len(f.sums)) * blockBytes)
	f.file, f.sums = nil, nil
}

// Close is Clear for good.
func (f *File) Close() {
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	f.Clear()
}

// describe leaves out the server's paths, since a script sees the error.
func describe(err error) error {
	if e, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("scratch space: %s: %w", e.Op, e.Err)
	}
	return err
}
