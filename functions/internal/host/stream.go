package host

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/web"
)

// stream is a body that the runner produces. It is pulled a chunk at a time,
// so the server holds one chunk however large the body or slow its reader.
type stream struct {
	exchange *Exchange
	id       uint32
	chunks   chan wire.Chunk
	closed   chan struct{}
	closing  sync.Once
	onClose  func()

	left   int64 // bytes still due, or web.UnknownLength
	unread []byte
	err    error // what follows unread
}

func (x *Exchange) openStream(ref wire.Body) (*handle, error) {
	if x.streams[ref.ID] != nil || ref.Length < web.UnknownLength {
		return nil, violation("invalid stream %d", ref.ID)
	}
	s := &stream{exchange: x, id: ref.ID, left: ref.Length, chunks: make(chan wire.Chunk, 1), closed: make(chan struct{})}
	if x.streams == nil {
		x.streams = map[uint32]*stream{}
	}
	x.streams[ref.ID] = s
	return &handle{body: s, length: ref.Length}, nil
}

func (x *Exchange) push(f wire.Frame) error {
	var chunk wire.Chunk
	if err := wire.Decode(f.Payload, &chunk); err != nil {
		return err
	}
	x.mu.Lock()
	s := x.streams[f.ID]
	x.mu.Unlock()
	if s == nil {
		return nil // it crossed with the stream's Release
	}
	select {
	case s.chunks <- chunk:
		return nil
	default:
		return violation("stream %d was pushed without a pull", f.ID)
	}
}

func (s *stream) Read(p []byte) (int, error) {
	if err := s.fill(); err != nil {
		return 0, err
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *stream) WriteTo(w io.Writer) (total int64, err error) {
	for s.fill() == nil {
		n, err := w.Write(s.unread)
		s.unread, total = s.unread[n:], total+int64(n)
		if err != nil {
			return total, err
		}
	}
	if s.err == io.EOF { //nolint:errorlint // set by accept, never wrapped
		return total, nil
	}
	return total, s.err
}

// fill waits until there are unread bytes, or returns why there will be none.
func (s *stream) fill() error {
	x := s.exchange
	for len(s.unread) == 0 {
		if s.err != nil {
			return s.err
		}
		x.runner.conn.Signal(wire.Pull, x.id, s.id)
		select {
		case chunk := <-s.chunks:
			s.accept(chunk)
		case <-s.closed:
			s.err = io.ErrClosedPipe
		case <-x.ctx.Done():
			if len(s.chunks) > 0 { // the last chunk comes just before the end
				s.accept(<-s.chunks)
			} else {
				s.err = cutShort(context.Cause(x.ctx))
			}
		}
	}
	return nil
}

func (s *stream) accept(chunk wire.Chunk) {
	size, known := int64(len(chunk.Data)), s.left != web.UnknownLength
	switch {
	case chunk.Error != "":
		s.err = cutShort(failed(chunk.Error))
	case known && (size > s.left || chunk.Last && size < s.left):
		s.err = cutShort(failed("the body's size is not the one declared"))
	default:
		if s.unread = chunk.Data; known {
			s.left -= size
		}
		if chunk.Last {
			s.err = io.EOF
		}
	}
}

func cutShort(cause error) error { return fmt.Errorf("%w: %w", io.ErrUnexpectedEOF, cause) }

func (s *stream) Close() error {
	s.closing.Do(func() {
		x := s.exchange
		x.mu.Lock()
		delete(x.streams, s.id)
		x.mu.Unlock()
		close(s.closed)
		x.runner.conn.Signal(wire.Release, x.id, s.id)
		if s.onClose != nil {
			s.onClose()
		}
	})
	return nil
}
