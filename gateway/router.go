package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/site"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api"
)

// router is the public port's edge.Handler. It chooses by host alone.
type router struct {
	domain  hosts.Domain
	custom  *domains.Table
	s3      *s3api.Handler
	sites   *site.Site
	scripts invoke.Scripts
	log     *slog.Logger
}

func newRouter(domain hosts.Domain, s *stack, log *slog.Logger) *router {
	return &router{
		domain:  domain,
		custom:  s.domains,
		s3:      s3api.New(s3api.Config{Pipeline: s.pipeline, Keys: s.keys, Log: log}),
		sites:   site.New(s.pipeline, s.blobs),
		scripts: s.scripts,
		log:     log,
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
	if host := hosts.Name(r.Host); !rt.domain.Covers(host) {
		switch bucket, err := rt.custom.Resolve(ctx, host); {
		case err == nil:
			return nil, rt.sites.Serve(ctx, r, bucket)
		case !errors.Is(err, domains.ErrNoDomain):
			return nil, rt.sites.Fail(bucket, err)
		}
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
