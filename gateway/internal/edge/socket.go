package edge

import (
	"errors"
	"io"
	"net"
	"os"
	"time"
)

// socket is a TCP connection whose deadlines measure progress, not the length
// of a transfer, and which closes without losing its last answer.
type socket struct {
	net.Conn
	tcp      *net.TCPConn
	limits   Limits
	flow     *flow
	watchdog *time.Timer
	linger   bool  // the client may still be sending
	failed   error // of the first write that failed

	holding bool
	held    []byte
	vector  [2][]byte
	pending net.Buffers // a field, because a local one would escape
}

// newSocket wraps tcp. It calls abandon when a request has moved nothing for
// too long: a client that has left is noticed only by reading or writing.
func newSocket(tcp *net.TCPConn, limits Limits, flow *flow, abandon func()) *socket {
	s := &socket{Conn: tcp, tcp: tcp, limits: limits, flow: flow, watchdog: time.AfterFunc(limits.Silence, abandon)}
	s.unwatch()
	return s
}

func (s *socket) watch()   { s.watchdog.Reset(s.limits.Silence) }
func (s *socket) unwatch() { s.watchdog.Stop() }

// allowRead gives the client this long, from now, to send more.
func (s *socket) allowRead(d time.Duration) { _ = s.tcp.SetReadDeadline(time.Now().Add(d)) }

// holdNextWrite joins the next write to the one after it, in a single writev.
// The caller must know that a second is coming. fasthttp does the same for a
// bare TCP connection, but not through a wrapper.
func (s *socket) holdNextWrite() { s.holding = true }

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.tcp.Read(p)
	s.flow.received.Add(int64(n))
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	if s.holding {
		s.holding = false
		s.held = append(s.held, p...)
		return len(p), nil
	}
	s.vector = [2][]byte{s.held, p}
	s.pending, s.held = s.vector[:], s.held[:0]
	for s.failed == nil {
		_ = s.tcp.SetWriteDeadline(time.Now().Add(s.limits.Stall))
		n, err := s.pending.WriteTo(s.tcp)
		s.flow.sent.Add(n)
		if err == nil {
			return len(p), nil
		}
		if n == 0 || !errors.Is(err, os.ErrDeadlineExceeded) {
			s.failed = err
		}
		s.watch()
	}
	return 0, s.failed
}

// Close closes the socket. Closing with input unread sends a reset, which can
// destroy an answer that the client has not read yet. So in mid-request it
// first ends its own side and discards input for a moment.
func (s *socket) Close() error {
	s.unwatch()
	if s.linger && s.failed == nil && s.tcp.CloseWrite() == nil {
		s.allowRead(lingerTime)
		_, _ = io.Copy(io.Discard, s.tcp)
	}
	return s.tcp.Close()
}

// reset closes the socket so that the client sees an error, not an end.
func (s *socket) reset() {
	_ = s.tcp.SetLinger(0)
	_ = s.tcp.Close()
}
