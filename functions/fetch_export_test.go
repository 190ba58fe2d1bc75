package functions

import "github.com/ledgestore/ledge/functions/internal/outbound"

// UseNetwork puts a fake network behind the address rules.
func (s *Service) UseNetwork(resolver outbound.Resolver, connector outbound.Connector) {
	dialer := outbound.NewDialer(nil, resolver, connector)
	s.reach.client, s.reach.sockets = outbound.NewClient(dialer), outbound.NewSockets(dialer)
}
