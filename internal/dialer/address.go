package dialer

import (
	"net/netip"
	"slices"
)

// rules says which addresses scripts may reach: the public internet, and what
// the operator has allowed.
type rules struct {
	allowed []netip.Prefix
	special []netip.Prefix

	unicast6, nat64, sixToFour netip.Prefix
}

func newRules(allowed []netip.Prefix) rules {
	r := rules{
		unicast6:  netip.MustParsePrefix("2000::/3"),
		nat64:     netip.MustParsePrefix("64:ff9b::/96"),
		sixToFour: netip.MustParsePrefix("2002::/16"),
	}
	for _, p := range allowed {
		if p.Addr().Is4In6() && p.Bits() >= 96 {
			p = netip.PrefixFrom(p.Addr().Unmap(), p.Bits()-96)
		}
		r.allowed = append(r.allowed, p)
	}
	for _, text := range [...]string{
		"0.0.0.0/8", "127.0.0.0/8", // this host
		"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", // private, and carriers' NAT
		"169.254.0.0/16", "168.63.129.16/32", // link-local, and Azure's host agent
		"192.0.0.0/24", "192.88.99.0/24", "2001::/23", // protocols' own, Teredo among them
		"192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32", "3fff::/20", // documentation
		"198.18.0.0/15", // benchmarks
		"224.0.0.0/3",   // multicast, reserved and broadcast
	} {
		r.special = append(r.special, netip.MustParsePrefix(text))
	}
	return r
}

func (r rules) permit(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("") // no prefix contains an address with a zone
	if within(r.allowed, addr) {
		return true
	}
	switch b := addr.As16(); {
	case r.nat64.Contains(addr): // a gateway would carry these two to the IPv4 address inside
		return r.permit(netip.AddrFrom4([4]byte(b[12:])))
	case r.sixToFour.Contains(addr):
		return r.permit(netip.AddrFrom4([4]byte(b[2:6])))
	}
	return (addr.Is4() || r.unicast6.Contains(addr)) && !within(r.special, addr)
}

func within(prefixes []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return p.Contains(addr) })
}
