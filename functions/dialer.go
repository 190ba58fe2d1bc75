package functions

import (
	"net/netip"

	"github.com/ledgestore/ledge/functions/internal/outbound"
)

// Dialer connects under the address rules of scripts. It is for whatever else
// goes to an address that a user chose.
type Dialer = outbound.Dialer

// ErrAddressRefused means that those rules forbid a destination.
var ErrAddressRefused = outbound.ErrRefused

// NewDialer returns a Dialer for public addresses and those in allowed.
func NewDialer(allowed []netip.Prefix, resolver outbound.Resolver, connector outbound.Connector) *Dialer {
	return outbound.NewDialer(allowed, resolver, connector)
}
