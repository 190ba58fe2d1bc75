package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"path/filepath"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/site"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api"
)

// router is the public port's edge.Handler. It chooses by host alone.
type router struct {
	domain  hosts.Domain
	s3      *s3api.Handler
	sites   *site.Site
	scripts invoke.Scripts
	log     *slog.Logger
}

func newRouter(domain hosts.Domain, s *stack, config Config) *router {
	objects := pipeline.New(pipeline.Config{
		Blobs:    s.blobs,
		Scripts:  s.scripts,
		Keys:     s.keys,
		Meter:    s.meter,
		SpoolDir: filepath.Join(config.DataDir, "spool"),
		Log:      config.Log,
	})
	return &router{
		domain:  domain,
		s3:      s3api.New(s3api.Config{Pipeline: objects, Keys: s.keys, Log: config.Log}),
		sites:   site.New(objects),
		scripts: s.scripts,
		log:     config.Log,
	}
}

func (rt *router) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	kind, name := rt.domain.Route(r.Host)
	switch kind {
	case hosts.Site:
		return nil, rt.sites.Serve(ctx, r, name) // a site reads no bodies
	case hosts.Script:
		return edge.ExchangeFunc(func(ctx context.Context) *web.Response { return rt.runScript(ctx, r, name) }), nil
	}
	exchange, refusal := rt.s3.Begin(ctx, r, name)
	if refusal != nil {
		return nil, refusal
	}
	return exchange, nil
}

func (*router) Refuse(status int, code, message string) *web.Response {
	return s3api.ErrorResponse(status, code, message)
}

// runScript serves a script's own host. Why a script failed goes to the log and
// not to the caller, since an exception may quote what the script keeps secret.
func (rt *router) runScript(ctx context.Context, r *web.Request, name string) *web.Response {
	result, err := rt.scripts.Run(ctx, invoke.Call{Script: name, Request: r})
	switch {
	case err == nil:
		return result.Response
	case errors.Is(err, invoke.ErrNoScript):
		return plainText(http.StatusNotFound, "No script is deployed at this address.\n")
	case errors.Is(err, invoke.ErrBusy):
		response := plainText(http.StatusServiceUnavailable, "Too many script requests are in flight. Retry shortly.\n")
		response.Header.Add("retry-after", "1")
		return response
	}
	rt.log.Warn("script request failed", "script", name, "method", r.Method, "path", r.Path, "error", err)
	return plainText(http.StatusInternalServerError, "The script failed. The server's log has the cause.\n")
}

func plainText(status int, text string) *web.Response {
	return web.NewResponse(status, "text/plain; charset=utf-8", []byte(text))
}
