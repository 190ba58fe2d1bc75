// Package proxy believes what trusted reverse proxies say about a request.
package proxy

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

// Trusted is the networks whose X-Forwarded-* headers are believed.
type Trusted []netip.Prefix

// Parse reads a list of addresses and CIDR blocks.
func Parse(networks []string) (Trusted, error) { return ParseNetworks("trusted proxy", networks) }

// ParseNetworks is Parse for any list, whose items an error calls what.
func ParseNetworks(what string, networks []string) ([]netip.Prefix, error) {
	parsed := make([]netip.Prefix, len(networks))
	for i, text := range networks {
		network, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("the %s %q must be an IP address or a block such as 10.0.0.0/8", what, text)
		}
		if address := network.Addr(); address.Is4In6() && network.Bits() >= 96 {
			network = netip.PrefixFrom(address.Unmap(), network.Bits()-96)
		}
		parsed[i] = network
	}
	return parsed, nil
}

// Contains reports whether address is a trusted proxy's.
func (t Trusted) Contains(address netip.Addr) bool {
	return slices.ContainsFunc(t, func(network netip.Prefix) bool { return network.Contains(address.WithZone("")) })
}

// Restore makes a request that came from a trusted proxy look as it did to that proxy.
func (t Trusted) Restore(r *web.Request) {
	r.Client = t.client(r.Client, r.Header.Get("x-forwarded-for"))
	r.Confidential = true
	switch _, scheme := cutLast(r.Header.Get("x-forwarded-proto")); strings.ToLower(scheme) {
	case "https":
		r.Scheme = "https"
	case "http":
		r.Scheme, r.Confidential = "http", r.Client.IsLoopback()
	}
	if _, host := cutLast(r.Header.Get("x-forwarded-host")); isHost(host) {
		r.Host = host
		r.Header.Set("host", host)
	}
}

// client walks the hops backwards, since each proxy appends its own peer. What
// comes before the first that is not trusted is that client's to invent. A hop
// that is no address leaves the client unknown, lest it pass for the proxy.
func (t Trusted) client(peer netip.Addr, hops string) netip.Addr {
	for hops != "" && t.Contains(peer) {
		var hop string
		hops, hop = cutLast(hops)
		peer = parseHop(hop)
	}
	return peer
}

// parseHop allows for the port that some proxies add.
func parseHop(hop string) netip.Addr {
	address, err := netip.ParseAddr(strings.Trim(hop, "[]"))
	if err != nil {
		withPort, _ := netip.ParseAddrPort(hop)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// cutLast splits off the last item of a list, which is the nearest proxy's.
func cutLast(list string) (rest, last string) {
	comma := strings.LastIndexByte(list, ',')
	return list[:max(comma, 0)], strings.TrimSpace(list[comma+1:])
}

func isHost(text string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789-_.:[]") == ""
}
