package gateway

import (
	"context"
	"net"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/events"
)

// startEvents starts to deliver notifications. It needs the scripts to be open.
func (s *stack) startEvents(ctx context.Context, c Config) (*events.Service, error) {
	service := events.New(events.Config{
		Blobs: s.blobs, Meta: s.meta, Secrets: s.secrets, Scripts: s.scripts, Log: c.Log,
		Dialer: functions.NewDialer(s.allowNet, net.DefaultResolver, new(net.Dialer)),
	})
	stop, err := service.Start(ctx)
	if err == nil {
		s.closers = append(s.closers, stop)
	}
	return service, err
}
