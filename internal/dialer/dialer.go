// Package dialer connects to addresses that a user chose, as for a script or a
// webhook, and keeps those connections out of private networks.
package dialer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	timeout     = 30 * time.Second       // to resolve and connect
	maxAttempts = 8                      // addresses tried for one name
	headStart   = 250 * time.Millisecond // of each over the next, as in RFC 8305
)

// ErrRefused means that the address rules forbid a destination.
var ErrRefused = errors.New("not a public address, and the server's --allow-net does not include it")

// ErrNoHost means that a name has no address.
var ErrNoHost = errors.New("there is no host")

// Resolver finds a name's addresses, as net.Resolver does.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Connector opens connections, as net.Dialer does.
type Connector interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Dialer is a Connector that reaches only permitted addresses. It resolves a
// name once and connects to the very address that it checked, so a name that
// changes its answer gains nothing.
type Dialer struct {
	rules     rules
	resolver  Resolver
	connector Connector
}

// New returns a Dialer for public addresses and those in allowed.
func New(allowed []netip.Prefix, resolver Resolver, connector Connector) *Dialer {
	return &Dialer{rules: newRules(allowed), resolver: resolver, connector: connector}
}

// DialContext connects to "host:port" over TCP.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || port == 0 || network != "tcp" {
		return nil, fmt.Errorf("%.20s %.200q is not a TCP host and port", network, address)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, err := d.permitted(ctx, host)
	if err != nil {
		return nil, err
	}
	var targets []netip.AddrPort
	for _, addr := range found {
		targets = append(targets, netip.AddrPortFrom(addr, uint16(port)))
	}
	return d.race(ctx, alternate(targets))
}

// Lookup returns those of a host's addresses that may be reached.
func (d *Dialer) Lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return d.permitted(ctx, host)
}

func (d *Dialer) permitted(ctx context.Context, host string) (permitted []netip.Addr, err error) {
	found, err := d.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	for _, addr := range found {
		if d.rules.permit(addr) {
			permitted = append(permitted, addr.Unmap())
		}
	}
	if len(permitted) == 0 {
		return nil, fmt.Errorf("%.200s is %w", host, ErrRefused) // what it resolved to is not a script's business
	}
	return permitted, nil
}

func (d *Dialer) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost") { // RFC 6761
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	found, err := d.resolver.LookupNetIP(ctx, "ip", host)
	if failure, ok := errors.AsType[*net.DNSError](err); ok && failure.IsNotFound || err == nil && len(found) == 0 {
		return nil, fmt.Errorf("%w %.200s", ErrNoHost, host)
	}
	if err != nil {
		return nil, fmt.Errorf("the DNS lookup of %.200s failed", host) // err names the operator's DNS server
	}
	return found, nil
}

// alternate takes the two families in turn, since one may be broken as a whole.
func alternate(targets []netip.AddrPort) []netip.AddrPort {
	for i := 1; i < min(len(targets), maxAttempts); i++ {
		last4 := targets[i-1].Addr().Is4()
		if j := slices.IndexFunc(targets[i:], func(t netip.AddrPort) bool { return t.Addr().Is4() != last4 }); j > 0 {
			targets[i], targets[i+j] = targets[i+j], targets[i]
		}
	}
	return targets[:min(len(targets), maxAttempts)]
}

// race returns the first connection made. The caller ends the others with ctx.
func (d *Dialer) race(ctx context.Context, targets []netip.AddrPort) (net.Conn, error) {
	type attempt struct {
		conn net.Conn
		err  error
	}
	attempts, decided := make(chan attempt), make(chan struct{})
	defer close(decided)
	try := func(target netip.AddrPort) {
		conn, err := d.connector.DialContext(ctx, "tcp", target.String())
		select {
		case attempts <- attempt{conn, err}:
		case <-decided:
			if err == nil {
				_ = conn.Close() // never used
			}
		}
	}
	var failure error
	for running := 0; running+len(targets) > 0; {
		var overdue <-chan time.Time
		if len(targets) > 0 {
			go try(targets[0])
			running, targets, overdue = running+1, targets[1:], time.After(headStart)
		}
		select {
		case <-overdue:
		case a := <-attempts:
			if a.err == nil {
				return a.conn, nil
			}
			running, failure = running-1, cmp.Or(failure, a.err)
		}
	}
	return nil, failure
}
