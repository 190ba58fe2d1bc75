// Package monitor counts what a server does, and reports that and the store's
// state to Prometheus and the console.
//
// It writes Prometheus's text format itself. The client library registers its
// collectors and protobuf types at init, which every script runner would pay for.
package monitor

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/accesslog"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/events"
	"github.com/ledgestore/ledge/gateway/internal/job"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Port names a listener.
type Port string

// A server's ports.
const (
	Public Port = "public"
	Admin  Port = "admin"
)

// Config is what a Monitor watches.
type Config struct {
	Blobs      *blobstore.Store
	Cluster    *cluster.Node // nil on a single machine
	Events     *events.Service
	Jobs       *job.Runner
	Meta       *kvstore.Store
	Namespaces *namespace.Store
	Scripts    *functions.Service

	AccessLog *accesslog.Log // nil for none
	Log       *slog.Logger
}

// Monitor is safe for concurrent use.
type Monitor struct {
	Config
	started  time.Time
	requests requests
	runs     scriptRuns

	mu    sync.Mutex
	ports map[Port]*edge.Server
}

// New returns a Monitor, which runs nothing in the background.
func New(config Config) *Monitor {
	return &Monitor{Config: config, started: time.Now().UTC(), ports: map[Port]*edge.Server{}}
}

// Serve starts a server whose requests are counted and logged.
func (m *Monitor) Serve(port Port, listener *net.TCPListener, config edge.Config) *edge.Server {
	mainAPI := web.S3API
	if port == Admin {
		mainAPI = web.AdminAPI
	}
	config.Observe = func(served edge.Served) {
		api := served.Request.Trace.API
		if api == "" {
			api = mainAPI
		}
		m.requests.count(api, served)
		if m.AccessLog != nil {
			m.AccessLog.Add(api, served)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.ports[port] = edge.Serve(listener, config)
	return m.ports[port]
}

func (m *Monitor) load(port Port) edge.Load {
	m.mu.Lock()
	defer m.mu.Unlock()
	if server := m.ports[port]; server != nil {
		return server.Load()
	}
	return edge.Load{}
}

// Traffic sums up the public port. It reads only counters, so it can be polled.
func (m *Monitor) Traffic() adminapi.Traffic {
	load := m.load(Public)
	t := adminapi.Traffic{
		Time: time.Now().UTC(), Started: m.started, InFlight: load.InFlight, Connections: load.Connections,
		ReceivedBytes: load.Received, SentBytes: load.Sent,
	}
	for _, s := range m.requests.all() {
		if s.api == web.AdminAPI || s.api == web.CloudflareAPI {
			continue
		}
		for class := range s.answers {
			t.Requests += s.answers[class].Load()
		}
		t.ClientErrors += s.answers[statusClass(400)].Load()
		t.ServerErrors += s.answers[statusClass(500)].Load()
		t.Seconds += s.latency.seconds()
	}
	return t
}

// Metrics returns every metric in Prometheus's text format. A part that cannot
// be read is left out and marked, since the rest matters most just then.
func (m *Monitor) Metrics(ctx context.Context) *web.Response {
	var p page
	cutOff := m.CheckFeed(ctx)
	m.requests.write(&p)
	m.writePorts(&p)
	m.writeNodes(&p, cutOff == nil)
	m.writeJob(&p)
	m.writeMetadata(&p)
	m.writeScripts(&p)
	m.writeProcess(&p)
	if m.AccessLog != nil {
		p.counter("ledge_access_log_dropped_total", "Lines that the access log could not take.").add(m.AccessLog.Dropped())
	}

	parts := []struct {
		name  string
		write func(context.Context, *page) error
		err   error
	}{
		{name: "health", write: m.writeHealth}, {name: "objects", write: m.writeObjects},
		{name: "kv", write: m.writeKV}, {name: "events", write: m.writeEvents},
	}
	for i := range parts {
		if parts[i].err = cutOff; cutOff == nil { // or each would wait for the database in turn
			parts[i].err = parts[i].write(ctx, &p)
		}
	}
	failed := p.gauge("ledge_scrape_failed", "1 if a part of these metrics could not be read.")
	for _, part := range parts {
		if failed.add(flag(part.err != nil), "part", part.name); part.err != nil {
			m.Log.Warn("cannot read metrics", "part", part.name, "error", part.err)
		}
	}
	return p.response()
}

func (m *Monitor) writePorts(p *page) {
	public, admin := m.load(Public), m.load(Admin)
	both := func(f family, onPublic, onAdmin int64) {
		f.add(onPublic, "port", string(Public))
		f.add(onAdmin, "port", string(Admin))
	}
	both(p.gauge("ledge_requests_in_flight", "Requests being served."), public.InFlight, admin.InFlight)
	both(p.gauge("ledge_connections", "Open connections."), public.Connections, admin.Connections)
	both(p.gauge("ledge_websockets", "Open WebSockets."), public.Upgraded, admin.Upgraded)
	both(p.counter("ledge_network_received_bytes_total", "Bytes read from sockets."), public.Received, admin.Received)
	both(p.counter("ledge_network_sent_bytes_total", "Bytes written to sockets."), public.Sent, admin.Sent)
}
