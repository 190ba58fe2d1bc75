package postgres

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

var errNotPrimary = errors.New("passed over for the host that last took writes")

// primary remembers which address takes writes. The driver tries hosts in
// order, so after a failover every new connection would wait for the dead one.
type primary struct {
	last    atomic.Pointer[sighting]
	sockets sync.Map // of every open *socket
}

type sighting struct {
	address string
	doubted atomic.Bool // it has failed since
}

// only makes dial refuse all other addresses until the primary's is doubted. A
// Unix socket costs no wait, and may go by another path than the one dialled.
func (p *primary) only(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if last := p.last.Load(); network != "unix" && last != nil && !last.doubted.Load() && last.address != address {
			return nil, errNotPrimary
		}
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		s := &socket{conn, p}
		p.sockets.Store(s, nil)
		return s, nil
	}
}

func addressOf(conn *pgconn.PgConn) string { return conn.Conn().RemoteAddr().String() }

func (p *primary) remember(address string) { p.last.Store(&sighting{address: address}) }

// doubt opens the search to every host, unless it is a former primary that has failed.
func (p *primary) doubt(failed string) {
	if last := p.last.Load(); last != nil && last.address == failed {
		last.doubted.Store(true)
	}
}

// replace remembers another address, and breaks the connections to the old one.
func (p *primary) replace(old, address string) {
	p.remember(address)
	for key := range p.sockets.Range {
		if s := key.(*socket); s.RemoteAddr().String() == old {
			_ = s.Close()
		}
	}
}

type socket struct {
	net.Conn
	owner *primary
}

func (s *socket) Close() error {
	s.owner.sockets.Delete(s)
	return s.Conn.Close()
}
