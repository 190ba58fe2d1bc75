package edge

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// acceptPause is how long to wait after a failed accept, which usually means
// that the process is out of file descriptors for now.
const acceptPause = 100 * time.Millisecond

// Server serves HTTP/1.1 on one listener.
//
// It accepts and tracks connections itself. fasthttp's own shutdown gives up
// on handlers that are still running, and the store must outlive them all.
type Server struct {
	Config
	listener *net.TCPListener
	http     *fasthttp.Server
	tls      *tls.Config

	inFlight atomic.Int64
	upgraded atomic.Int64
	flow     flow
	draining atomic.Bool
	stopping context.Context // ends when draining is set
	stop     context.CancelFunc
	running  sync.WaitGroup // the accept loop and every connection

	mu    sync.Mutex
	conns map[*conn]struct{}
}

// Listen binds HOST:PORT, over IPv4 or IPv6; an empty host means both. It is
// apart from Serve so that a taken port is found before any other work is done.
func Listen(address string) (*net.TCPListener, error) {
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return nil, fmt.Errorf("the address %q must be HOST:PORT, such as 127.0.0.1:9000", address)
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	return net.ListenTCP("tcp", resolved)
}

// Serve starts a server, which takes over the listener.
func Serve(listener *net.TCPListener, config Config) *Server {
	config.Limits = config.Limits.withDefaults()
	s := &Server{Config: config, listener: listener, conns: map[*conn]struct{}{}}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.http = newEngine(config.Limits)
	if config.TLS != nil {
		s.tls = patient(config.TLS)
	}
	s.running.Go(s.accept)
	return s
}

// patient does not charge a client for the wait while a certificate is issued.
func patient(config *tls.Config) *tls.Config {
	choose := config.GetCertificate
	if choose == nil {
		return config
	}
	config = config.Clone()
	config.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if s, ok := hello.Conn.(*socket); ok {
			defer s.allowRead(s.limits.Head)
		}
		return choose(hello)
	}
	return config
}

func (s *Server) accept() {
	for {
		tcp, err := s.listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			s.Log.Error("cannot accept a connection", "error", err)
			time.Sleep(acceptPause)
			continue
		}
		s.running.Go(func() { s.serve(newConn(s, tcp)) })
	}
}

func (s *Server) serve(c *conn) {
	s.mu.Lock()
	s.conns[c] = struct{}{}
	s.mu.Unlock()

	if !s.draining.Load() {
		c.run()
	}
	if c.handover == nil {
		s.release(c)
		return
	}
	s.running.Go(func() { // on a small stack, since the request has grown this one
		defer s.release(c)
		c.runUpgraded()
	})
}

func (s *Server) release(c *conn) {
	c.finish()
	c.abort()

	s.mu.Lock()
	delete(s.conns, c)
	s.mu.Unlock()
}

// Shutdown stops accepting and waits for the requests in flight. If ctx ends
// first it cuts them off and returns the context's error. Either way, no
// handler is running and every response is closed when it returns.
func (s *Server) Shutdown(ctx context.Context) error {
	s.draining.Store(true)
	s.stop()
	_ = s.listener.Close()
	s.eachConn((*conn).closeIfIdle)

	stop := context.AfterFunc(ctx, func() { s.eachConn((*conn).abort) })
	s.running.Wait()
	if !stop() {
		return ctx.Err()
	}
	return nil
}

func (s *Server) eachConn(fn func(*conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		fn(c)
	}
}
