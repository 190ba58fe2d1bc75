package functions

import (
	"context"
	"time"

	"github.com/ledgestore/ledge/functions/internal/outbound"
	"github.com/ledgestore/ledge/internal/dialer"
)

// UseNetwork puts a fake network behind the address rules.
func (s *Service) UseNetwork(resolver dialer.Resolver, connector dialer.Connector) {
	d := dialer.New(nil, resolver, connector)
	s.reach.client, s.reach.sockets = outbound.NewClient(d), outbound.NewSockets(d)
}

func (s *Service) RunScheduled(ctx context.Context, script, cron string, due time.Time) error {
	return s.runScheduled(ctx, script, cron, due)
}
