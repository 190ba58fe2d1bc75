package remotefs

import (
	"io"

	"github.com/ledgestore/ledge/internal/vfs"
)

// Serve answers reads until the stream ends, or else creates a file and writes it
// until the stream ends or a call fails. The caller closes the stream.
func (s *Server) Serve(stream io.ReadWriter) {
	req, err := receiveRequest(stream)
	for ; err == nil && req.op == opRead; req, err = receiveRequest(stream) {
		encoded, release := s.answer(req)
		failed := send(stream, encoded, nil)
		if release(); failed != nil {
			return
		}
	}
	if err == nil {
		err = s.writeFile(stream, req)
	}
	// There is nobody else to tell if the stream itself is what failed.
	_ = send(stream, reply{err: err}.encode(), nil)
}

// writeFile acknowledges each call that succeeds, and returns the error that ends them.
func (s *Server) writeFile(stream io.ReadWriter, create request) error {
	if create.op != opCreate {
		return unsupported(create)
	}
	path, err := s.Resolve(create.name)
	if err != nil {
		return err
	}
	f, err := s.FS.Create(path, create.mode)
	if err != nil {
		return err
	}
	defer f.Close()
	for err == nil {
		if err = send(stream, reply{}.encode(), nil); err == nil {
			err = s.writeOnce(stream, f, create.name)
		}
	}
	return err
}

func (s *Server) writeOnce(stream io.Reader, f vfs.File, name string) error {
	req, err := receiveRequest(stream)
	if err != nil {
		return err
	}
	body := s.buffers.Get(int(req.length))
	defer body.Release()
	if _, err := io.ReadFull(stream, body.B); err != nil {
		return err
	}
	if _, err := s.Resolve(name); err != nil { // its drive has failed or left since
		return err
	}
	switch req.op {
	case opWrite:
		_, err = f.WriteAt(body.B, req.offset)
		return err
	case opWriteSynced:
		return vfs.WriteSynced(f, body.B, req.offset)
	case opSync:
		return f.Sync()
	}
	return unsupported(req)
}

func receiveRequest(stream io.Reader) (request, error) {
	message, err := receive(stream)
	if err != nil {
		return request{}, err
	}
	return decodeRequest(message)
}
