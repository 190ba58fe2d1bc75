package pipeline

import (
	"io"

	"github.com/ledgestore/ledge/internal/usage"
)

// egress counts bytes as they leave, so an abandoned download is recorded at
// what it took, and a crash does not forget a long one.
type egress struct {
	body    io.ReadCloser
	session *Session
	to      io.Writer // during WriteTo
}

func (e *egress) Read(p []byte) (int, error) { return e.sent(e.body.Read(p)) }

// WriteTo keeps the body's own fast path, if it has one.
func (e *egress) WriteTo(w io.Writer) (int64, error) {
	e.to = w
	return io.Copy((*egressWriter)(e), e.body)
}

func (e *egress) Close() error { return e.body.Close() }

func (e *egress) sent(n int, err error) (int, error) {
	if n > 0 {
		e.session.count(usage.Counts{EgressBytes: int64(n)})
	}
	return n, err
}

type egressWriter egress

func (w *egressWriter) Write(p []byte) (int, error) { return (*egress)(w).sent(w.to.Write(p)) }
