package postgres

import (
	"context"
	"errors"
	"net"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

var errNotPrimary = errors.New("passed over for the host that last took writes")

// primary remembers which address takes writes. The driver tries hosts in
// order, so after a failover every new connection would wait for the dead one.
type primary struct{ address atomic.Pointer[string] }

// only makes dial refuse all other addresses while one is remembered.
func (p *primary) only(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if known := p.address.Load(); known != nil && *known != address {
			return nil, errNotPrimary
		}
		return dial(ctx, network, address)
	}
}

func (p *primary) remember(conn *pgconn.PgConn) {
	address := conn.Conn().RemoteAddr().String()
	p.address.Store(&address)
}

func (p *primary) forget() { p.address.Store(nil) }

// lost forgets conn's address, unless another has taken its place meanwhile.
func (p *primary) lost(conn *pgconn.PgConn) {
	if known := p.address.Load(); known != nil && *known == conn.Conn().RemoteAddr().String() {
		p.address.CompareAndSwap(known, nil)
	}
}
