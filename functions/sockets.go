package functions

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/functions/internal/outbound"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/functions/internal/wire"
)

func (w world) Connect(ctx context.Context, host string, port int) (*outbound.Socket, error) {
	return w.reach.sockets.Open(ctx, w.script.Name, func() (net.Conn, error) {
		if strings.HasSuffix(strings.ToLower(host), wire.HyperdriveDomain) {
			return w.pooled(ctx, strings.ToLower(host), port)
		}
		return w.reach.sockets.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	})
}

// pooled connects to the made-up address of one of the script's own bindings.
func (w world) pooled(ctx context.Context, host string, port int) (net.Conn, error) {
	for _, b := range w.script.Bindings {
		if b.Kind == settings.Hyperdrive && host == wire.HyperdriveHost(b.Name) && port == wire.HyperdrivePort {
			return w.hyperdrive.Connect(ctx, b.ID)
		}
	}
	return nil, errors.New("ENOTFOUND: this script has no Hyperdrive binding at that host and port")
}

func (w world) Resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	return w.reach.sockets.Lookup(ctx, host)
}
