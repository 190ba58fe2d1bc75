package gateway

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/gateway/internal/site"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/s3api"
)

const noMetadata = "This node cannot reach the cluster's metadata."

// router is the public port's edge.Handler.
type router struct {
	domain  hosts.Domain
	custom  *domains.Table
	routes  *routes.Table
	s3      *s3api.Handler
	sites   *site.Site
	scripts invoke.Scripts
	near    *nearcache.Cache // nil unless this is an edge node
	log     *slog.Logger
}

func newRouter(domain hosts.Domain, s *stack, log *slog.Logger) *router {
	return &router{
		domain:  domain,
		custom:  s.domains,
		routes:  s.routes,
		s3:      s3api.New(s3api.Config{Pipeline: s.pipeline, Keys: s.keys, Targets: s.events, Log: log}),
		sites:   site.New(s.pipeline, s.blobs),
		scripts: s.visited,
		near:    s.near,
		log:     log,
	}
}

func (rt *router) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	kind, name := rt.domain.Route(r.Host)
	nearby := rt.nearby(ctx)
	switch kind {
	case hosts.Site:
		r.Trace.API = web.SiteAPI
		return nil, rt.sites.Serve(nearby, r, name) // a site reads no bodies
	case hosts.Script:
		r.Trace.API = web.ScriptAPI
		if on, err := rt.routes.HasOwnHost(nearby, name); !on {
			return nil, rt.fail(name, r, cmp.Or(err, invoke.ErrNoScript))
		}
		return rt.script(invoke.Call{Script: name, Request: r}), nil
	}
	if host := hosts.Name(r.Host); !rt.domain.Covers(host) {
		if exchange, response := rt.beginAssigned(nearby, r, host); exchange != nil || response != nil {
			return exchange, response
		}
	}
	return rt.beginS3(ctx, r, name)
}

// beginAssigned tries the routes and then the custom domains. It returns nothing
// for a request that root has assigned to neither.
func (rt *router) beginAssigned(ctx context.Context, r *web.Request, host string) (edge.Exchange, *web.Response) {
	switch script, err := rt.routes.Match(ctx, r); {
	case errors.Is(err, kvstore.ErrUnavailable):
		return nil, rt.cannotRoute()
	case err != nil:
		return nil, rt.fail("", r, err)
	case script != "":
		return rt.script(invoke.Call{Script: script, Request: r, Origin: rt.behindRoute(r)}), nil
	}
	switch d, err := rt.custom.Resolve(ctx, host); {
	case errors.Is(err, domains.ErrNoDomain):
		return nil, nil
	case errors.Is(err, kvstore.ErrUnavailable):
		return nil, rt.cannotRoute()
	case err != nil:
		r.Trace.API = web.SiteAPI
		return nil, rt.sites.Fail(d.Bucket, err)
	case d.Script != "":
		return rt.script(invoke.Call{Script: d.Script, Request: r}), nil
	default:
		r.Trace.API = web.SiteAPI
		return nil, rt.sites.Serve(ctx, r, d.Bucket)
	}
}

// cannotRoute answers in S3's form, since the host may be S3's and its clients read the code.
func (rt *router) cannotRoute() *web.Response {
	return rt.Refuse(http.StatusServiceUnavailable, "ServiceUnavailable", noMetadata)
}

func (*router) Refuse(status int, code, message string) *web.Response {
	return s3api.ErrorResponse(status, code, message)
}
