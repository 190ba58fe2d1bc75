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
	fs   *FS
	name string
	mode vfs.Mode
}

func (f reader) ReadAt(p []byte, offset int64) (n int, err error) {
	room := f.fs.buffers.Get(maxHeadBytes + min(len(p), maxChunkBytes))
	defer room.Release()
	for chunk := range slices.Chunk(p, maxChunkBytes) {
		req := request{op: opRead, name: f.name, mode: f.mode, offset: offset + int64(n), length: int64(len(chunk))}
		r := decodeReply(f.fs.read(req, room.B))
		if n += copy(chunk, r.body); errors.Is(r.err, io.EOF) || r.err == nil && len(r.body) < len(chunk) {
			return n, io.EOF
		}
		if r.err != nil {
			return n, r.err
		}
	}
	return n, nil
}

func (f reader) Size() (int64, error) {
	r := f.fs.ask(request{op: opSize, name: f.name})
	return r.size, r.err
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
	failed error      // the first failure stands, so that no sync vouches for a file with a hole
}

func (f *writer) WriteAt(p []byte, offset int64) (n int, err error) {
	for chunk := range slices.Chunk(p, maxChunkBytes) {
		if err := f.call(request{op: opWrite, offset: offset + int64(n)}, chunk); err != nil {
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
	return f.call(request{op: opWriteSynced, offset: offset + int64(last)}, p[last:])
}

func (f *writer) Sync() error { return f.call(request{op: opSync}, nil) }

func (f *writer) Close() error { return f.stream.Close() }

func (f *writer) call(req request, body []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failed != nil {
		return f.failed
	}
	req.length = int64(len(body))
	if err := send(f.stream, req.encode(), body); err != nil {
		f.failed = unreachable(err)
	} else {
		f.failed = decodeReply(receive(f.stream)).err
	}
	return f.failed
}
