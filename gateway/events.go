package gateway

import (
	"net"

	"github.com/ledgestore/ledge/gateway/internal/events"
	"github.com/ledgestore/ledge/internal/dialer"
)

// startEvents starts to deliver notifications. It needs the scripts to be open.
func (s *stack) startEvents(c Config) *events.Service {
	service := events.New(events.Config{
		Blobs: s.blobs, Meta: s.meta, Secrets: s.secrets, Scripts: s.scripts, Log: c.Log,
		Dialer: dialer.New(s.allowNet, net.DefaultResolver, new(net.Dialer)),
	})
	s.background(service.Run)
	return service
}
