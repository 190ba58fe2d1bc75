package edge

import (
	"io"
	"net"
	"time"
)

// socket is a TCP connection whose deadlines measure progress, not the length
// of a transfer, and which closes without losing its last answer.
type socket struct {
	net.Conn
	watchdog
	tcp           *net.TCPConn
	limits        Limits
	flow          *flow
	reads, writes deadline
	linger        bool  // the client may still be sending
	failed        error // of the first write that failed

	holding bool
	held    []byte
	vector  [2][]byte
	pending net.Buffers // a field, because a local one would escape
}

func newSocket(tcp *net.TCPConn, limits Limits, flow *flow) *socket {
	s := &socket{Conn: tcp, tcp: tcp, limits: limits, flow: flow}
	s.reads.set, s.writes.set = tcp.SetReadDeadline, tcp.SetWriteDeadline
	return s
}

func (s *socket) SetReadDeadline(t time.Time) error { return s.reads.move(t) }
func (s *socket) SetDeadline(t time.Time) error     { return s.reads.move(t) }

// SetWriteDeadline does nothing, since each write sets its own.
func (*socket) SetWriteDeadline(time.Time) error { return nil }

// allowRead gives the client this long, from now, to send more.
func (s *socket) allowRead(d time.Duration) { _ = s.reads.move(time.Now().Add(d)) }

func (s *socket) allowWrite() { _ = s.writes.move(time.Now().Add(s.limits.Stall)) }

// holdNextWrite joins the next write to the one after it, in a single writev.
// The caller must know that a second is coming. fasthttp does the same for a
// bare TCP connection, but not through a wrapper.
func (s *socket) holdNextWrite() { s.holding = true }

func (s *socket) Read(p []byte) (int, error) {
	n, err := s.tcp.Read(p)
	for err != nil && s.reads.postponed(err) {
		n, err = s.tcp.Read(p)
	}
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
	s.allowWrite()
	for s.failed == nil {
		n, err := s.pending.WriteTo(s.tcp)
		s.flow.sent.Add(n)
		if err == nil {
			return len(p), nil
		}
		if n > 0 {
			s.allowWrite()
			s.watch()
		}
		if !s.writes.postponed(err) {
			s.failed = err
		}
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
		_, _ = io.Copy(io.Discard, s)
	}
	return s.tcp.Close()
}

// reset closes the socket so that the client sees an error, not an end.
func (s *socket) reset() {
	_ = s.tcp.SetLinger(0)
	_ = s.tcp.Close()
}
