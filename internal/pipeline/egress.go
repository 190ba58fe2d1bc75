package pipeline

import (
	"io"

	"github.com/ledgestore/ledge/internal/usage"
)

// egress counts the bytes that really leave, so an abandoned download is
// recorded at what it took.
type egress struct {
	body    io.ReadCloser
	session *Session
	sent    int64
}

func (e *egress) Read(p []byte) (int, error) {
	n, err := e.body.Read(p)
	e.sent += int64(n)
	return n, err
}

// WriteTo keeps the body's own fast path, if it has one.
func (e *egress) WriteTo(w io.Writer) (int64, error) {
	n, err := io.Copy(w, e.body)
	e.sent += n
	return n, err
}

func (e *egress) Close() error {
	if e.sent > 0 {
		e.session.count(usage.Counts{EgressBytes: e.sent})
		e.sent = 0
	}
	return e.body.Close()
}
