package outbound

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/share"
	"github.com/ledgestore/ledge/functions/internal/wire"
	"github.com/ledgestore/ledge/internal/dialer"
)

const minReadBytes = 4 << 10 // what a quiet socket holds while it waits

var errSuperseded = errors.New("the socket has been upgraded to TLS")

// Sockets opens scripts' TCP sockets, and bounds their number.
type Sockets struct {
	*dialer.Dialer
	open *share.Pool
}

// NewSockets returns a Sockets that connects through d.
func NewSockets(d *dialer.Dialer) *Sockets {
	return &Sockets{Dialer: d, open: share.New("open sockets", limits.OpenSockets, limits.RoomWait)}
}

// Lookup is the Dialer's, with errors worded as a Socket's are.
func (s *Sockets) Lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	found, err := s.Dialer.Lookup(ctx, host)
	return found, explain(err)
}

// Open makes a script's socket of what dial connects. It is closed when ctx ends.
func (s *Sockets) Open(ctx context.Context, script string, dial func() (net.Conn, error)) (*Socket, error) {
	release, err := s.open.Take(ctx, script, 1)
	if err != nil {
		return nil, errors.New("EMFILE: too many open sockets on this server: close some first")
	}
	conn, err := dial()
	if err != nil {
		release()
		return nil, explain(err)
	}
	context.AfterFunc(ctx, func() {
		_ = conn.Close() // every write has been answered for
		release()
	})
	return &Socket{conn: conn}, nil
}

// Socket is a script's connection. It fails once no byte has moved either way
// for limits.Silence. Its errors are fit for the script to see.
type Socket struct {
	conn     net.Conn
	lastRead atomic.Int64 // its size, from which the next is guessed
	shut     atomic.Bool  // closed whole, for want of a way to close half

	mu         sync.Mutex
	superseded bool
	users      sync.WaitGroup
}

// use runs one read or write, unless TLS has taken the connection over.
func (s *Socket) use(transfer func() error) error {
	s.mu.Lock()
	if s.superseded {
		s.mu.Unlock()
		return errSuperseded
	}
	s.users.Add(1)
	defer s.users.Done()
	_ = s.conn.SetDeadline(time.Now().Add(limits.Silence)) // if it is closed, the transfer says so
	s.mu.Unlock()
	return transfer()
}

// supersede ends all use of the bare connection.
func (s *Socket) supersede() error {
	s.mu.Lock()
	again := s.superseded
	if s.superseded = true; !again {
		_ = s.conn.SetDeadline(time.Unix(1, 0)) // if it is closed, nothing waits
	}
	s.mu.Unlock()
	if again {
		return errSuperseded
	}
	s.users.Wait()
	return s.conn.SetDeadline(time.Time{})
}

// Receive waits for some bytes, or for the peer to close its half.
func (s *Socket) Receive() (*wire.Chunk, error) {
	buf, n := make([]byte, min(max(4*s.lastRead.Load(), minReadBytes), wire.ChunkBytes)), 0
	err := s.use(func() (err error) {
		n, err = s.conn.Read(buf)
		return err
	})
	s.lastRead.Store(int64(n))
	last := errors.Is(err, io.EOF) || err != nil && s.shut.Load()
	if err != nil && !last && n == 0 { // with bytes, the next read repeats the failure
		return nil, explain(err)
	}
	return &wire.Chunk{Data: buf[:n], Last: last}, nil
}

// Send writes data, and after the last closes the sending half.
func (s *Socket) Send(data []byte, last bool) error {
	return explain(s.use(func() error {
		if len(data) > 0 {
			if _, err := s.conn.Write(data); err != nil {
				return err
			}
		}
		if last {
			s.closeWrite()
		}
		return nil
	}))
}

// closeWrite cannot fail unless the peer has gone, which a read reports.
func (s *Socket) closeWrite() {
	if half, ok := s.conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
		return
	}
	s.shut.Store(true)
	_ = s.conn.Close()
}
