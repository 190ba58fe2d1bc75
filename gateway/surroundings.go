package gateway

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"

	"github.com/ledgestore/ledge/gateway/internal/accesslog"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/proxy"
	"github.com/ledgestore/ledge/gateway/internal/visitor"
	"github.com/ledgestore/ledge/internal/vfs"
)

// surroundings is what the stack has of the world outside the store.
type surroundings struct {
	public    hosts.Address
	peers     net.Listener // for the other nodes of a cluster
	visitors  *visitor.Describer
	allowNet  []netip.Prefix
	accessLog *accesslog.Log // nil if there is none; the stack closes it
}

func survey(config Config, ports *ports) (s surroundings, err error) {
	if config.CountryHeader != "" && len(config.TrustedProxies) == 0 {
		return s, errors.New("a country header needs a trusted proxy to send it")
	}
	s.public, s.peers = ports.public.Address, ports.peers
	if s.allowNet, err = proxy.ParseNetworks("allowed network", config.AllowNet); err != nil {
		return s, err
	}
	if s.visitors, err = visitor.New(visitor.Config{Colo: config.Colo, Files: config.GeoIP, CountryHeader: config.CountryHeader}); err != nil {
		return s, err
	}
	if config.AccessLog != "" { // last, since it makes a file
		s.accessLog, err = openAccessLog(config)
	}
	return s, err
}

// openAccessLog allows for a log in the data folder of a store that is yet to be made.
func openAccessLog(c Config) (*accesslog.Log, error) {
	folder, _ := filepath.Abs(filepath.Dir(c.AccessLog))
	if data, err := filepath.Abs(c.DataDir); err == nil && folder == data {
		if err := vfs.MkdirAll(vfs.OS{}, data); err != nil {
			return nil, fmt.Errorf("make the data folder: %w", err)
		}
	}
	return accesslog.Open(c.AccessLog, c.Log)
}
