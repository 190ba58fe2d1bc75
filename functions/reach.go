package functions

import (
	"net"
	"net/netip"
	"time"

	"github.com/ledgestore/ledge/functions/internal/cache"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/outbound"
	"github.com/ledgestore/ledge/functions/internal/share"
	"github.com/ledgestore/ledge/internal/dialer"
)

// reach is what the fetches and caches of all scripts share.
type reach struct {
	client  *outbound.Client
	sockets *outbound.Sockets
	cache   *cache.Store
	windows *share.Pool
}

func newReach(allowed []netip.Prefix) *reach {
	d := dialer.New(allowed, net.DefaultResolver, new(net.Dialer))
	return &reach{
		client:  outbound.NewClient(d),
		sockets: outbound.NewSockets(d),
		cache:   cache.New(limits.CacheBytes, time.Now),
		windows: share.New("compressed bodies in use", limits.CodingBytes, limits.RoomWait),
	}
}
