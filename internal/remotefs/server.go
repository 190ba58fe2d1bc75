package remotefs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/vfs"
)

// Server answers an FS.
type Server struct {
	FS vfs.FS
	// Resolve turns a client's name into a path, or refuses it.
	Resolve func(name string) (string, error)

	buffers buffer.Pool // aligned, as direct I/O needs
}

// Serve answers the call on one stream. A client learns of a broken or
// malformed one by its being closed, which is the caller's to do.
func (s *Server) Serve(stream io.ReadWriter) {
	var req request
	if _, err := receive(stream, req.decode, 0); err != nil {
		return
	}
	var r reply
	var body []byte
	switch path, err := s.Resolve(req.name); {
	case err != nil:
		r.err = err
	case req.op == opCreate:
		s.serveWriter(stream, req, path)
		return
	case req.op == opRead:
		b := s.buffers.Get(int(req.length))
		body, r.err = s.read(path, req, b.B)
		if send(stream, r.encode, body) == nil { // or the stream may still be reading it
			b.Release()
		}
		return
	case req.op == opList:
		body, r.err = s.list(path)
	default:
		r = s.answer(req, path)
	}
	_ = send(stream, r.encode, body)
}

func (s *Server) answer(req request, path string) (r reply) {
	switch req.op {
	case opSize:
		r.size, r.err = s.size(path)
	case opSpace:
		r.space, r.err = s.FS.Space(path)
	case opRemove:
		r.err = s.FS.Remove(path)
	case opSyncDir:
		r.err = s.FS.SyncDir(path)
	case opRename:
		var to string
		if to, r.err = s.Resolve(req.to); r.err == nil {
			r.err = s.FS.Rename(path, to)
		}
	default:
		r.err = fmt.Errorf("call %d: %w", req.op, errors.ErrUnsupported)
	}
	return r
}

func (s *Server) read(path string, req request, into []byte) ([]byte, error) {
	f, err := s.FS.Open(path, req.mode)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	n, err := f.ReadAt(into, req.offset)
	return into[:n], err
}

func (s *Server) size(path string) (int64, error) {
	f, err := s.FS.Open(path, vfs.Cached)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.Size()
}

// list joins the names with the one character that none can hold.
func (s *Server) list(path string) ([]byte, error) {
	names, err := s.FS.List(path)
	joined := strings.Join(names, "/")
	if len(joined) > maxListBytes {
		return nil, fmt.Errorf("the names in %s take more than %d MiB", path, maxListBytes>>20)
	}
	return []byte(joined), err
}

// serveWriter creates a file, and writes it until the stream ends. After one
// failure it refuses the rest, so that no sync can vouch for a file with a hole.
func (s *Server) serveWriter(stream io.ReadWriter, create request, path string) {
	f, failed := s.FS.Create(path, create.mode)
	if failed == nil {
		defer f.Close()
	}
	for send(stream, reply{err: failed}.encode, nil) == nil {
		var req request
		n, err := receive(stream, req.decode, maxChunkBytes)
		if err != nil {
			return
		}
		b := s.buffers.Get(n)
		if _, err := io.ReadFull(stream, b.B); err != nil {
			return
		}
		_, gone := s.Resolve(create.name) // its drive may have failed or left since
		if failed = cmp.Or(failed, gone); failed == nil {
			failed = write(f, req, b.B)
		}
		b.Release()
	}
}

func write(f vfs.File, req request, body []byte) (err error) {
	switch req.op {
	case opWrite:
		_, err = f.WriteAt(body, req.offset)
	case opWriteSynced:
		err = vfs.WriteSynced(f, body, req.offset)
	case opSync:
		err = f.Sync()
	default:
		err = fmt.Errorf("call %d on an open file: %w", req.op, errors.ErrUnsupported)
	}
	return err
}
