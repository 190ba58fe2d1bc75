package edge

import (
	"cmp"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/internal/web"
)

// statusAbandoned is nginx's status for a client that left before it was answered.
const statusAbandoned = 499

// Served is a request that has ended, or has switched protocols.
type Served struct {
	Request  *web.Request // nearly empty if it could not be parsed
	Method   string       // "" unless it is one of the few that the server takes
	Status   int
	Started  time.Time
	Took     time.Duration
	Received int64 // bytes of the request's body
	Sent     int64 // bytes of the response's
}

// Load is what a server holds just now, and has moved since it started.
type Load struct {
	Connections int64
	InFlight    int64
	Upgraded    int64

	Received, Sent int64 // bytes on its sockets, with heads and TLS
}

// flow counts bytes as they move, so that a long transfer shows before it ends.
type flow struct{ received, sent atomic.Int64 }

// Load returns the server's figures.
func (s *Server) Load() Load {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Load{
		Connections: int64(len(s.conns)), InFlight: s.inFlight.Load(), Upgraded: s.upgraded.Load(),
		Received: s.flow.received.Load(), Sent: s.flow.sent.Load(),
	}
}

// report tells of the request in progress, once.
func (c *conn) report() {
	started, r := c.started, c.request
	if c.started = (time.Time{}); started.IsZero() || r == nil {
		return
	}
	served := Served{
		Request: r, Status: cmp.Or(c.status, statusAbandoned), Started: started, Took: time.Since(started),
		Received: c.body.received(), Sent: c.sent,
	}
	if knownMethod([]byte(r.Method)) {
		served.Method = r.Method
	}
	if c.server.Log.Enabled(c.ctx, slog.LevelDebug) {
		c.logger().Debug("request", "status", served.Status, "took", served.Took)
	}
	if c.server.Observe != nil {
		c.server.Observe(served)
	}
}
