package edge

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/web"
)

// requestBody is the only reader of fasthttp's stream, which reports a clean
// end for a body that was cut short, and which serves another request once this
// one is over. It may be read and closed from any goroutine.
type requestBody struct {
	socket *socket
	closed atomic.Bool

	mu     sync.Mutex // held while reading
	stream io.Reader
	left   int64 // or web.UnknownLength
	read   int64
	err    error
}

func (b *requestBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil || len(p) == 0 {
		return 0, b.err
	}
	// In this order, a Close either is seen here or expires the new deadline.
	b.socket.allowRead(b.socket.limits.Stall)
	if b.closed.Load() {
		return 0, http.ErrBodyReadAfterClose
	}
	b.socket.watch()

	n, err := b.stream.Read(p)
	b.read += int64(n)
	if b.left != web.UnknownLength {
		b.left -= int64(n)
	}
	switch {
	case err == nil:
	case err == io.EOF && b.left <= 0:
		b.err = io.EOF
	case isCutShort(err):
		b.err = io.ErrUnexpectedEOF
	default:
		b.err = fmt.Errorf("%w: %w", io.ErrUnexpectedEOF, err)
	}
	return n, b.err
}

// Close interrupts a read in progress and fails all later ones.
func (b *requestBody) Close() error {
	b.closed.Store(true)
	if !b.mu.TryLock() {
		b.socket.allowRead(0)
		b.mu.Lock()
	}
	defer b.mu.Unlock()
	if b.err == nil {
		b.err = http.ErrBodyReadAfterClose
		b.socket.allowRead(lingerTime) // for fasthttp to drain the rest
	}
	return nil
}

// received returns how many bytes the handler has read.
func (b *requestBody) received() int64 {
	if b == nil {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.read
}

func isCutShort(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
