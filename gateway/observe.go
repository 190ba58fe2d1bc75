package gateway

import (
	"fmt"
	"net"
	"strings"

	"github.com/ledgestore/ledge/gateway/internal/audit"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/monitor"
)

// A wrong token names no key to count failures against, so it must be too long to guess.
const minMetricsTokenChars = 16

// observers is what tells an operator of a server's work.
type observers struct {
	monitor *monitor.Monitor
	audit   *audit.Log
}

func checkMetricsToken(token string) error {
	unfit := func(r rune) bool { return r <= ' ' || r > '~' }
	if token != "" && (len(token) < minMetricsTokenChars || strings.ContainsFunc(token, unfit)) {
		return fmt.Errorf("the metrics token must be at least %d printable ASCII characters, with no spaces", minMetricsTokenChars)
	}
	return nil
}

// openObservers comes before whatever uses s.visited, whose runs it has counted.
func (s *stack) openObservers(c Config) {
	s.monitor = monitor.New(monitor.Config{
		Blobs: s.blobs, Events: s.events, Jobs: s.jobs, Meta: s.meta, Namespaces: s.namespaces, Scripts: s.scripts, Cluster: s.node,
		AccessLog: s.accessLog, Log: c.Log,
	})
	s.visited = s.monitor.Count(s.visited)

	s.audit = audit.New(s.meta, c.Log)
	s.background(s.audit.Run)
}

// serveObserved starts a server whose requests are counted, logged and audited.
func (o *observers) serveObserved(port monitor.Port, listener *net.TCPListener, config edge.Config) *edge.Server {
	config.Handler = o.audit.Watch(config.Handler)
	return o.monitor.Serve(port, listener, config)
}
