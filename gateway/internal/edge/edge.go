// Package edge is ledge's HTTP server. It turns each request into a
// web.Request, sends the web.Response that comes back, and keeps Fiber and
// fasthttp, with their borrowed strings and forgiving bodies, to itself.
package edge

import (
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/proxy"
	"github.com/ledgestore/ledge/internal/web"
)

// Handler answers requests in two steps, so that a client which waits for
// 100 Continue can be refused before it sends a body.
type Handler interface {
	// Begin sees the head of a request, whose Body is not set yet. It returns
	// either the rest of the work or a final response. The context ends with
	// the connection, and not when shutdown starts.
	Begin(ctx context.Context, r *web.Request) (Exchange, *web.Response)

	// Refuse words an error of the server's own. Codes are those of S3.
	Refuse(status int, code, message string) *web.Response
}

// Exchange is an accepted request. It holds no resources: if the client goes
// away first, Serve is never called.
type Exchange interface {
	Serve(ctx context.Context) *web.Response
}

// ExchangeFunc is an Exchange made of one function.
type ExchangeFunc func(ctx context.Context) *web.Response

// Serve calls f.
func (f ExchangeFunc) Serve(ctx context.Context) *web.Response { return f(ctx) }

// Config describes a server.
type Config struct {
	Handler     Handler
	TLS         *tls.Config // nil for plain HTTP
	Proxies     proxy.Trusted
	ProxyHeader string       // in lower case; dropped unless one of Proxies sent it
	Observe     func(Served) // if set, is told of each request as it ends, and must not block
	Log         *slog.Logger
	Limits      Limits
}

// Limits bound what clients can hold. A zero field takes its default.
type Limits struct {
	InFlight int           // requests being served; more get 503
	Upgraded int           // connections that have switched protocols; more get 503
	Head     time.Duration // to send a request line and headers
	Idle     time.Duration // between requests on one connection
	Stall    time.Duration // for a client to move any byte of a body
	Silence  time.Duration // for a handler to move any byte at all
}

func (l Limits) withDefaults() Limits {
	return Limits{
		InFlight: cmp.Or(l.InFlight, 4096), // each may block a thread, and Go dies at 10,000
		Upgraded: cmp.Or(l.Upgraded, maxConnections),
		Head:     cmp.Or(l.Head, 30*time.Second),
		Idle:     cmp.Or(l.Idle, 2*time.Minute), // longer than clients keep theirs, so they close first
		Stall:    cmp.Or(l.Stall, time.Minute),
		Silence:  cmp.Or(l.Silence, 15*time.Minute), // well past the most CPU time a script can have
	}
}

const (
	maxConnections   = 16384
	maxHeadBytes     = 32 << 10        // request line and headers; also each connection's read buffer
	writeBufferBytes = 8 << 10         // a head and a 4 KiB body leave in one plain write
	smallBodyBytes   = 64 << 10        // bodies up to this size are read before the status is sent
	lingerTime       = 2 * time.Second // for a client that is still sending to notice the answer
)
