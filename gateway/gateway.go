// Package gateway is a whole ledge server: it opens the stores, listens, and
// sends each request to S3, a site, a script or the admin API.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/ledgestore/ledge/gateway/internal/admin"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/monitor"
	"github.com/ledgestore/ledge/internal/adminapi"
)

// Server is a running server. A program that starts one must call
// functions.RunnerMain before anything else, or import gatewaytest, which does.
type Server struct {
	Info Info

	stack     *stack
	admin     *admin.API
	edges     []*edge.Server
	announce  io.Closer // nil if local commands could not be told
	redirects io.Closer // nil without an HTTP port

	shutdown sync.Once
	outcome  error // of the shutdown
}

// Start opens the store, making it if there is none, and starts to serve. What
// can be checked without the store is checked first, so that a mistaken command
// formats nothing.
func Start(ctx context.Context, config Config) (*Server, error) {
	if err := config.settle(); err != nil {
		return nil, err
	}
	ports, err := listen(config)
	if err != nil {
		return nil, err
	}
	around, err := survey(config, ports)
	if err != nil {
		return nil, errors.Join(err, ports.close())
	}
	stack, err := openStack(ctx, config, around)
	if err != nil {
		return nil, errors.Join(err, ports.close())
	}

	ports.automate(stack, config)

	s := &Server{Info: describe(ports, stack), stack: stack}
	s.Info.noteTrouble(stack.drives, config.Log)
	// A full disk must not stop a server from starting, to read and to delete.
	if s.announce, err = adminapi.Announce(config.DataDir, localTarget(config, ports, stack.root)); err != nil {
		config.Log.Warn("local commands will not find this server unless LEDGE_ADMIN_URL and the root key are set", "error", err)
	}
	var management edge.Handler
	s.admin, management = newManagement(ports.public.Address, stack, config)
	var router edge.Handler = newRouter(ports.public.Domain, stack, config.Log)
	if stack.node != nil {
		router = asOfArrival{router}
	}
	s.edges = []*edge.Server{
		stack.serveObserved(monitor.Public, ports.public.listener, ports.configure(ports.public, router, config.Log)),
		stack.serveObserved(monitor.Admin, ports.admin.listener, ports.configure(ports.admin, stack.nearKV(management), config.Log)),
	}
	if config.HTTPListen != "" {
		s.redirects, s.Info.HTTPURL = ports.serveRedirects(config.Log), ports.http.Direct()
	}
	return s, nil
}

// Shutdown stops listening, lets the requests in flight finish, and then closes
// the store. If ctx ends first, the requests are cut off and the store is still
// closed in good order.
//
// It may be called again, from any goroutine. A later call waits for the first
// and returns what that did.
func (s *Server) Shutdown(ctx context.Context) error {
	s.shutdown.Do(func() { s.outcome = s.drainAndClose(ctx) })
	return s.outcome
}

func (s *Server) drainAndClose(ctx context.Context) error {
	s.admin.EndStreams()
	s.stack.importer.Stop()
	errs := make([]error, len(s.edges))
	var draining sync.WaitGroup
	for i, e := range s.edges {
		draining.Go(func() { errs[i] = e.Shutdown(ctx) })
	}
	if s.announce != nil {
		_ = s.announce.Close() // it only holds a lock
	}
	if s.redirects != nil {
		_ = s.redirects.Close() // it has nothing worth waiting for
	}
	draining.Wait()

	var cutOff error
	if errors.Join(errs...) != nil {
		cutOff = fmt.Errorf("requests were cut off: %w", ctx.Err())
	}
	return errors.Join(cutOff, s.stack.close())
}
