package remotefs

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/ledgestore/ledge/internal/vfs"
)

// reader is only a name, so it reads whichever file has that name now.
type reader struct {
	fs   FS
	name string
	mode vfs.Mode
}

func (f reader) ReadAt(p []byte, offset int64) (n int, err error) {
	for chunk := range slices.Chunk(p, maxChunkBytes) {
		_, got, err := f.fs.call(request{op: opRead, name: f.name, mode: f.mode, offset: offset + int64(n), length: int64(len(chunk))}, chunk)
		if n += len(got); errors.Is(err, io.EOF) || err == nil && len(got) < len(chunk) {
			return n, io.EOF
		} else if err != nil {
			return n, err
		}
	}
	return n, nil
}

func (f reader) Size() (int64, error) {
	r, _, err := f.fs.call(request{op: opSize, name: f.name}, nil)
	return r.size, err
}

func (reader) ReadCached([]byte, int64) bool      { return false }
func (reader) WriteAt([]byte, int64) (int, error) { return 0, errors.ErrUnsupported }
func (reader) Sync() error                        { return errors.ErrUnsupported }
func (reader) Close() error                       { return nil }

// writer is a file that the server holds open for as long as its stream lasts.
type writer struct {
	reader
	stream io.ReadWriteCloser

	mu     sync.Mutex // one call at a time
	broken error      // why the stream is out of step
}

func (f *writer) WriteAt(p []byte, offset int64) (n int, err error) {
	for chunk := range slices.Chunk(p, maxChunkBytes) {
		if err := f.call(opWrite, chunk, offset+int64(n)); err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}

// WriteSynced implements vfs.SyncedWriter.
func (f *writer) WriteSynced(p []byte, offset int64) error {
	last := max(len(p)-1, 0) / maxChunkBytes * maxChunkBytes
	if _, err := f.WriteAt(p[:last], offset); err != nil {
		return err
	}
	return f.call(opWriteSynced, p[last:], offset+int64(last))
}

func (f *writer) Sync() error { return f.call(opSync, nil, 0) }

func (f *writer) Close() error {
	hangUp(f.stream)
	return nil
}

func (f *writer) call(op op, body []byte, offset int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.broken != nil {
		return f.broken
	}
	_, _, err := exchange(f.stream, request{op: op, offset: offset}, body, nil)
	if errors.Is(err, vfs.ErrUnreachable) {
		f.broken = err
	}
	return err
}
