package gateway

import (
	"errors"
	"net/netip"

	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/proxy"
	"github.com/ledgestore/ledge/gateway/internal/visitor"
)

// surroundings is what scripts have of the world outside the store.
type surroundings struct {
	public   hosts.Address
	visitors *visitor.Describer
	allowNet []netip.Prefix
}

func survey(config Config, public hosts.Address) (s surroundings, err error) {
	if config.CountryHeader != "" && len(config.TrustedProxies) == 0 {
		return s, errors.New("a country header needs a trusted proxy to send it")
	}
	s.public = public
	if s.allowNet, err = proxy.ParseNetworks("allowed network", config.AllowNet); err != nil {
		return s, err
	}
	s.visitors, err = visitor.New(visitor.Config{Colo: config.Colo, Files: config.GeoIP, CountryHeader: config.CountryHeader})
	return s, err
}
