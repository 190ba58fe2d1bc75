package gateway

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/nearcache"
	"github.com/ledgestore/ledge/internal/web"
)

// signedMaxAge is how stale an edge node's answer may be if a key vouches for
// the request, since a revoked key must stop working within a second.
const signedMaxAge = time.Second

// beginS3 lets an edge node answer a plain public read by itself. A query may
// hold a signature, so a request with one is as strong as the rest of S3.
func (rt *router) beginS3(ctx context.Context, r *web.Request, bucket string) (edge.Exchange, *web.Response) {
	public := rt.near != nil && isRead(r) && r.Query == "" && !r.Header.Has("authorization")
	if public {
		ctx = rt.nearby(ctx)
	}
	exchange, refusal := rt.s3.Begin(ctx, r, bucket)
	switch {
	case refusal != nil:
		return nil, refusal
	case public:
		return serveUnder(rt.nearby, exchange), nil
	}
	return exchange, nil
}

// nearby returns the context for what anybody may read. It is ctx unless this is an edge node.
func (rt *router) nearby(ctx context.Context) context.Context {
	return rt.near.Allow(ctx, nearcache.MaxAge)
}

// nearKV makes the REST API's reads of KV values local on an edge node. Any other
// request about a namespace consults the feed once, and not for every record.
func (s *stack) nearKV(management edge.Handler) edge.Handler {
	if !s.meta.Shared() {
		return management
	}
	return kvFront{Handler: management, near: s.near}
}

type kvFront struct {
	edge.Handler
	near *nearcache.Cache
}

func (k kvFront) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	route, ok := kvRoute(r.Path)
	if !ok {
		return k.Handler.Begin(ctx, r)
	}
	ofOneKey := strings.HasPrefix(route, "values/") || strings.HasPrefix(route, "metadata/")
	if local := ofOneKey && isRead(r) || route == "bulk/get"; k.near == nil || !local {
		return asOfArrival{k.Handler}.Begin(ctx, r)
	}
	recent := func(ctx context.Context) context.Context { return k.near.Allow(ctx, signedMaxAge) }
	return beginUnder(ctx, recent, k.Handler, r)
}

// kvRoute returns what follows the namespace in a path of the REST API.
func kvRoute(path string) (route string, ok bool) {
	rest, inAccount := strings.CutPrefix(path, adminapi.CloudflarePrefix+"/accounts/")
	_, rest, _ = strings.Cut(rest, "/")
	rest, inKV := strings.CutPrefix(rest, "storage/kv/namespaces/")
	_, route, _ = strings.Cut(rest, "/")
	return route, inAccount && inKV
}

func isRead(r *web.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// beginUnder gives both steps of a request a derived context.
func beginUnder(ctx context.Context, derive func(context.Context) context.Context, h edge.Handler, r *web.Request) (edge.Exchange, *web.Response) {
	exchange, response := h.Begin(derive(ctx), r)
	if exchange != nil {
		exchange = serveUnder(derive, exchange)
	}
	return exchange, response
}

func serveUnder(derive func(context.Context) context.Context, exchange edge.Exchange) edge.Exchange {
	return edge.ExchangeFunc(func(ctx context.Context) *web.Response { return exchange.Serve(derive(ctx)) })
}
