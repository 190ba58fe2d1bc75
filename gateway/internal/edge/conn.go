package edge

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/ledgestore/ledge/internal/web"
)

// The states of a connection. Shutdown closes only those that are idle.
const (
	idle int32 = iota
	busy
	closed
)

// conn is a client's connection and the request in progress on it.
//
// fasthttp writes a response after the handler has returned, so a request ends
// in finish, not in a defer. Only closeIfIdle and abort are called from other
// goroutines.
type conn struct {
	net.Conn // the socket, or TLS over it
	socket   *socket
	server   *Server
	scheme   string
	client   netip.Addr
	proxied  bool // the client is a trusted proxy
	ctx      context.Context
	cancel   context.CancelFunc
	state    atomic.Int32
	scratch  []byte // for building a request's strings

	request  *web.Request
	exchange Exchange
	body     *requestBody
	response *web.Response  // until it is closed
	buffer   *buffer        // holds a small response body until it is written
	admitted bool           // counted in Server.inFlight
	unasked  bool           // the next write ends in a 100 Continue that the client does not expect
	handover chan io.Reader // set once the response switches protocols
	status   int
	sent     int64     // of the response's body
	started  time.Time // zero once the request is reported
}

func newConn(s *Server, tcp *net.TCPConn) *conn {
	c := &conn{server: s, scheme: "http"}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.socket = newSocket(tcp, s.Limits, &s.flow)
	c.socket.startWatchdog(c.ctx, s.Limits.Silence, c.abort)
	c.Conn = c.socket
	if s.tls != nil {
		c.Conn, c.scheme = tls.Server(c.socket, s.tls), "https"
	}
	if addr, ok := tcp.RemoteAddr().(*net.TCPAddr); ok {
		c.client = addr.AddrPort().Addr().Unmap()
		c.proxied = s.Proxies.Contains(c.client)
	}
	return c
}

// run serves requests until the connection ends or switches protocols.
func (c *conn) run() {
	defer c.contain()
	if c.handshake() {
		_ = c.server.http.ServeConn(c) // its errors are the client's, and were answered
	}
}

// contain, when deferred, keeps a panic to its connection.
func (c *conn) contain() {
	if cause := recover(); cause != nil {
		c.logPanic(cause)
		c.closeBodies()
	}
}

func (c *conn) handshake() bool {
	secure, ok := c.Conn.(*tls.Conn)
	if !ok {
		return true
	}
	c.socket.allowRead(c.server.Limits.Head)
	err := secure.HandshakeContext(c.ctx)
	if err == nil {
		return secure.ConnectionState().NegotiatedProtocol != "acme-tls/1" // a challenge carries no request
	}
	c.server.Log.Debug("TLS handshake failed", "client", c.client, "error", err)
	if plain := (tls.RecordHeaderError{}); errors.As(err, &plain) && plain.Conn != nil {
		_, _ = io.WriteString(c.socket, "HTTP/1.0 400 Bad Request\r\n\r\nThis port speaks HTTPS: use an https:// address.\n")
		c.socket.linger = true
		_ = c.socket.Close()
	}
	return false
}

// begin admits a request and shows its head to the handler. It returns a final
// response, or nil once c.exchange is set.
func (c *conn) begin(ctx *fasthttp.RequestCtx) (refusal *web.Response) {
	defer c.survive(&refusal)
	if !c.state.CompareAndSwap(idle, busy) {
		return c.refuse(http.StatusServiceUnavailable, "ServiceUnavailable", "The server is shutting down.")
	}
	c.socket.linger = true
	c.socket.watch()
	c.started = time.Now()
	c.request = c.readRequest(&ctx.Request.Header)

	c.admitted = true
	switch {
	case c.server.inFlight.Add(1) > int64(c.server.Limits.InFlight):
		c.leave()
		refusal = c.refuse(http.StatusServiceUnavailable, "SlowDown", "Too many requests are in flight. Retry shortly.")
		refusal.Header.Set("retry-after", "1")
	case !knownMethod(ctx.Method()):
		refusal = c.refuse(http.StatusNotImplemented, "NotImplemented", "The request's method is not supported.")
	case c.request.Path[0] != '/':
		refusal = c.refuse(http.StatusBadRequest, "InvalidURI", "The request's path must start with a slash.")
	default:
		c.exchange, refusal = c.server.Handler.Begin(c.ctx, c.request)
	}
	return refusal
}

// respond hands the body to the accepted request and serves it.
func (c *conn) respond(ctx *fasthttp.RequestCtx) (response *web.Response) {
	defer c.survive(&response)
	if c.request.Length != 0 {
		c.body = &requestBody{socket: c.socket, stream: ctx.RequestBodyStream(), left: c.request.Length}
		c.request.Body = c.body
	}
	return c.exchange.Serve(c.ctx)
}

// survive, when deferred, turns a panic into a 500.
func (c *conn) survive(response **web.Response) {
	if cause := recover(); cause != nil {
		c.logPanic(cause)
		*response = c.internalError()
	}
}

func (c *conn) logPanic(cause any) {
	c.logger().Error("panic while serving a request", "panic", cause, "stack", string(debug.Stack()))
}

func (c *conn) internalError() *web.Response {
	return c.refuse(http.StatusInternalServerError, "InternalError", "The server failed. Its log has the cause.")
}

// logger names the request but not its query, which may hold a signature.
func (c *conn) logger() *slog.Logger {
	if r := c.request; r != nil {
		return c.server.Log.With("request_id", r.ID, "client", r.Client, "method", r.Method, "host", r.Host, "path", r.Path)
	}
	return c.server.Log.With("client", c.client)
}

// closeBodies closes the response and then the request's body, which the
// response may have been reading. After it, only fasthttp reads the socket.
func (c *conn) closeBodies() {
	if c.body != nil {
		defer c.body.Close()
	}
	if response := c.response; response != nil {
		c.response = nil
		_ = response.Close() // what it had to say was said by Read
	}
}

func (c *conn) leave() {
	if c.admitted {
		c.admitted = false
		c.server.inFlight.Add(-1)
	}
}

// finish releases all that a request held, however it ended.
func (c *conn) finish() {
	c.leave()
	c.closeBodies()
	c.socket.unwatch()
	if c.buffer != nil {
		buffers.Put(c.buffer)
	}
	c.report()
	c.request, c.exchange, c.body, c.buffer, c.status, c.sent = nil, nil, nil, nil, 0, 0
}

// rest is called between requests.
func (c *conn) rest() {
	c.finish()
	c.socket.linger = false
	c.state.CompareAndSwap(busy, idle)
	if c.server.draining.Load() {
		c.closeIfIdle()
	}
}

// Close ends the request first, so that lingering holds nothing but a socket.
func (c *conn) Close() error {
	c.finish()
	return c.Conn.Close()
}

func (c *conn) closeIfIdle() {
	if c.state.CompareAndSwap(idle, closed) {
		c.abort()
	}
}

// abort fails the connection's reads and writes and cancels its handler.
func (c *conn) abort() {
	_ = c.socket.tcp.Close()
	c.cancel()
}
