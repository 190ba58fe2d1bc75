package edge

import (
	"errors"
	"io"

	"github.com/ledgestore/ledge/internal/web"
)

// stream sends a large body, or one of unknown length, once the status has left.
// The only way left to report a failure is to break the connection.
//
// It keeps back the last byte of a known length until the source has ended well
// and is closed. So a client never holds a whole body that then proved wrong,
// and one that does hold it finds the request already metered.
type stream struct {
	conn *conn
	out  io.Writer
	left int64 // or web.UnknownLength
	last [1]byte
}

// SupportsBodyWriteTo tells fasthttp to call WriteTo.
func (*stream) SupportsBodyWriteTo() bool { return true }

// Read is required by fasthttp's signature, and never called.
func (*stream) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (s *stream) WriteTo(out io.Writer) (int64, error) {
	s.out = out
	n, err := s.copy()
	s.conn.sent = n
	if err == nil && s.left > 0 {
		err = errTooShort
	}
	if err == nil && s.left == 0 {
		_, err = out.Write(s.last[:])
	}
	if c := s.conn; err != nil && c.socket.failed == nil && c.ctx.Err() == nil {
		c.logger().Error("response cut short", "error", err)
	}
	return n, err
}

func (s *stream) copy() (n int64, err error) {
	defer s.conn.failOnPanic(&err)
	defer s.conn.closeBodies()
	body := s.conn.response.Body
	if source, ok := body.(io.WriterTo); ok {
		return source.WriteTo(s)
	}
	return io.CopyBuffer(s, body, s.conn.borrowBuffer()[:smallBodyBytes])
}

// Write takes the source's bytes.
func (s *stream) Write(p []byte) (int, error) {
	s.conn.socket.watch()
	size := int64(len(p))
	switch {
	case size == 0:
		return 0, nil
	case s.left == web.UnknownLength:
		return s.out.Write(p)
	case size > s.left:
		return 0, errTooLong
	case size < s.left:
		s.left -= size
		return s.out.Write(p)
	}
	s.left, s.last[0] = 0, p[size-1]
	if n, err := s.out.Write(p[:size-1]); err != nil {
		return n, err
	}
	return len(p), nil
}
