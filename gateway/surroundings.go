package gateway

import (
	"errors"
	"net"
	"net/netip"

	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/proxy"
	"github.com/ledgestore/ledge/gateway/internal/visitor"
)

// surroundings is what the stack has of the world outside the store.
type surroundings struct {
	public   hosts.Address
	peers    net.Listener // for the other nodes of a cluster
	visitors *visitor.Describer
	allowNet []netip.Prefix
}

func survey(config Config, ports *ports) (s surroundings, err error) {
	if config.CountryHeader != "" && len(config.TrustedProxies) == 0 {
		return s, errors.New("a country header needs a trusted proxy to send it")
	}
	s.public, s.peers = ports.public.Address, ports.peers
	if s.allowNet, err = proxy.ParseNetworks("allowed network", config.AllowNet); err != nil {
		return s, err
	}
	s.visitors, err = visitor.New(visitor.Config{Colo: config.Colo, Files: config.GeoIP, CountryHeader: config.CountryHeader})
	return s, err
}
