package functions

import "github.com/ledgestore/ledge/functions/internal/outbound"

// UseNetwork puts a fake network behind the address rules.
func (s *Service) UseNetwork(resolver outbound.Resolver, connector outbound.Connector) {
	s.reach.client = outbound.NewClient(outbound.NewDialer(nil, resolver, connector))
}
