package gateway

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/proxy"
)

// ports is a server's listeners, bound but not yet served.
type ports struct {
	public, admin port
	http          port         // only redirects; zero if there is none
	peers         net.Listener // for the other nodes; nil on a single machine
	proxies       proxy.Trusted
	proxyHeader   string    // that only proxies may send
	tls           *security // nil for plain HTTP
}

type port struct {
	hosts.Address
	listener *net.TCPListener
}

func listen(config Config) (*ports, error) {
	domain, err := hosts.ParseDomain(config.Domain)
	if err != nil {
		return nil, err
	}
	p := &ports{proxyHeader: strings.ToLower(config.CountryHeader)}
	if p.proxies, err = proxy.Parse(config.TrustedProxies); err != nil {
		return nil, err
	}
	if p.tls, err = loadSecurity(config, domain); err != nil {
		return nil, err
	}
	if p.public, err = bind(config.Listen, domain); err != nil {
		return nil, fmt.Errorf("open the S3 port: %w", err)
	}
	if p.admin, err = bind(config.AdminListen, domain); err != nil {
		return nil, errors.Join(fmt.Errorf("open the admin port: %w", err), p.close())
	}
	if config.HTTPListen != "" {
		if p.http, err = bind(config.HTTPListen, domain); err != nil {
			return nil, errors.Join(fmt.Errorf("open the HTTP port: %w", err), p.close())
		}
	}
	if config.ClusterListen != "" {
		if p.peers, err = listenToPeers(config); err != nil {
			return nil, errors.Join(fmt.Errorf("open the cluster port: %w", err), p.close())
		}
	}
	if p.tls != nil {
		p.public.Certificate, p.admin.Certificate = p.tls.names, p.tls.names
	}
	return p, nil
}

func bind(address string, domain hosts.Domain) (port, error) {
	listener, err := edge.Listen(address)
	if err != nil {
		return port{}, err
	}
	bound, _ := listener.Addr().(*net.TCPAddr)
	return port{Address: hosts.Address{Bound: bound.AddrPort(), Domain: domain}, listener: listener}, nil
}

// listenToPeers fails unless the other nodes can be told where the listener is.
func listenToPeers(config Config) (net.Listener, error) {
	address := cmp.Or(config.ClusterAdvertise, config.ClusterListen)
	host, number, err := net.SplitHostPort(address)
	switch n, _ := strconv.ParseUint(number, 10, 32); {
	case err != nil:
		return nil, err
	case host == "" || net.ParseIP(host).IsUnspecified():
		return nil, fmt.Errorf("other nodes cannot connect to %q: name a host that they reach, with --cluster-advertise HOST:PORT", address)
	case config.ClusterAdvertise != "" && (n == 0 || n > math.MaxUint16):
		return nil, fmt.Errorf("the advertised address %q needs a port from 1 to %d", address, math.MaxUint16)
	}
	return net.Listen("tcp", config.ClusterListen)
}

// adminURL is where people reach the admin port. A name that an authority
// certifies leads to the public address, and so never to a port on loopback.
func (p *ports) adminURL() string {
	if p.tls != nil && p.tls.authority != nil && p.admin.Bound.Addr().IsLoopback() {
		return p.admin.Direct()
	}
	return p.admin.Endpoint()
}

// configure returns how to serve a handler on a port.
func (p *ports) configure(on port, handler edge.Handler, log *slog.Logger) edge.Config {
	var secure *tls.Config
	switch {
	case p.tls != nil && on.listener == p.admin.listener:
		secure = p.tls.Admin()
	case p.tls != nil:
		secure = p.tls.Public()
	case !on.Bound.Addr().IsLoopback():
		log.Warn("listening beyond this machine without TLS", "address", on.Bound.String())
	}
	return edge.Config{Handler: handler, TLS: secure, Proxies: p.proxies, ProxyHeader: p.proxyHeader, Log: log}
}

func (p *ports) close() (err error) {
	if p.peers != nil {
		_ = p.peers.Close() // a node that got as far as joining has closed it
	}
	for _, on := range []port{p.public, p.admin, p.http} {
		if on.listener != nil {
			err = errors.Join(err, on.listener.Close())
		}
	}
	return err
}
