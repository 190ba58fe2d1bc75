// Package uplink is a runner's end of its connection to the server.
//
// The goroutine that runs JavaScript also does the reading and writing, with
// plain blocking calls, so that a frame wakes one thread. What a turn sends is
// held back until there is nothing more to do, and goes in one write.
package uplink

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ledgestore/ledge/functions/internal/wire"
)

// Frames are held back no longer than this, even if more work is waiting.
const (
	holdTime  = 200 * time.Microsecond
	holdBytes = 64 << 10
)

// Link is the connection. Any goroutine may send, and one may Wait and Receive.
type Link struct {
	reader  *wire.Reader
	waiter  waiter
	skipped []wire.Frame // by Take

	mu    sync.Mutex
	batch wire.Batch
	since time.Time // of the batch's first frame
}

// Open takes over the descriptors that a runner inherits.
func Open() (*Link, error) {
	for _, fd := range []int{wire.RunnerIn, wire.RunnerOut} {
		if _, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE); err != nil {
			return nil, err
		}
	}
	return &Link{reader: wire.NewReader(inlet{})}, nil
}

// Send queues a frame, which must be known to fit. m may be nil.
func (l *Link) Send(kind wire.Kind, request uint64, id uint32, m wire.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.batch.Bytes()) == 0 {
		l.since = time.Now()
	}
	_ = l.batch.Add(kind, request, id, m)
	if len(l.batch.Bytes()) > holdBytes {
		l.write()
	}
}

// Flush writes what is queued. If the server has gone, the process exits.
func (l *Link) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.write()
}

func (l *Link) write() {
	for data := l.batch.Bytes(); len(data) > 0; {
		switch n, err := unix.Write(wire.RunnerOut, data); {
		case err == nil:
			data = data[n:]
		case !errors.Is(err, unix.EINTR):
			os.Exit(0)
		}
	}
	l.batch.Reset()
}

// Wait reports whether there is a frame to receive, giving it until a deadline
// to come. A zero deadline is none.
func (l *Link) Wait(deadline time.Time) bool {
	buffered := len(l.skipped) > 0 || l.reader.Buffered()
	l.mu.Lock()
	if !buffered || time.Since(l.since) > holdTime {
		l.write()
	}
	l.mu.Unlock()
	return buffered || l.waiter.wait(deadline)
}

// Receive returns the next frame. If the server has gone, the process exits.
func (l *Link) Receive() wire.Frame {
	if len(l.skipped) == 0 {
		return l.read()
	}
	f := l.skipped[0]
	l.skipped[0], l.skipped = wire.Frame{}, l.skipped[1:]
	return f
}

func (l *Link) read() wire.Frame {
	f, err := l.reader.Receive()
	if err != nil {
		os.Exit(0)
	}
	return f
}

// Shrink gives up the memory that the largest batch needed.
func (l *Link) Shrink() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.write()
	l.batch = wire.Batch{}
}

// inlet reads from the server.
type inlet struct{}

func (inlet) Read(p []byte) (int, error) {
	for {
		switch n, err := unix.Read(wire.RunnerIn, p); {
		case n > 0:
			return n, nil
		case !errors.Is(err, unix.EINTR):
			return 0, io.EOF
		}
	}
}
