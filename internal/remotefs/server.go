package remotefs

import (
	"errors"
	"fmt"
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

// Answer returns the reply to a Call, which is borrowed until release.
func (s *Server) Answer(message []byte) (encoded []byte, release func()) {
	req, err := decodeRequest(message)
	if err != nil {
		return reply{err: err}.encode(), func() {}
	}
	return s.answer(req)
}

func (s *Server) answer(req request) (encoded []byte, release func()) {
	path, err := s.Resolve(req.name)
	r := reply{err: err}
	switch {
	case err != nil:
	case req.op == opRead:
		return s.lend(path, req)
	case req.op == opSize:
		r.size, r.err = s.size(path)
	case req.op == opList:
		r.body, r.err = s.list(path)
	case req.op == opSpace:
		r.space, r.err = s.FS.Space(path)
	case req.op == opRemove:
		r.err = s.FS.Remove(path)
	case req.op == opSyncDir:
		r.err = s.FS.SyncDir(path)
	case req.op == opRename:
		r.err = s.rename(path, req.to)
	default:
		r.err = unsupported(req)
	}
	return r.encode(), func() {}
}

// lend answers a read from the buffer that the file filled, which has room for the head in front.
func (s *Server) lend(path string, req request) (encoded []byte, release func()) {
	b := s.buffers.Get(maxHeadBytes + int(req.length))
	body, err := s.read(path, req, b.B[maxHeadBytes:])
	head := reply{body: body, err: err}.head()
	encoded = b.B[maxHeadBytes-len(head) : maxHeadBytes+len(body)]
	copy(encoded, head)
	return encoded, b.Release
}

func (s *Server) rename(path, name string) error {
	to, err := s.Resolve(name)
	if err != nil {
		return err
	}
	return s.FS.Rename(path, to)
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
	return []byte(strings.Join(names, "/")), err
}

func unsupported(req request) error { return fmt.Errorf("call %d: %w", req.op, errors.ErrUnsupported) }
