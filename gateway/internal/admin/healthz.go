package admin

import (
	"context"
	"net/http"
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

// The feed is polled many times in feedMaxAge, so a healthy node answers from
// memory however far away it is, and a stranger's probes cost the database nothing.
const (
	feedMaxAge   = 2 * time.Second
	feedPatience = 500 * time.Millisecond // within any prober's timeout
)

// healthz tells whatever sends traffic to this server whether to go on.
func (a *API) healthz(ctx context.Context) *web.Response {
	status, text := http.StatusOK, "ok"
	if why := a.unfit(ctx); why != "" {
		status, text = http.StatusServiceUnavailable, why
	}
	response := web.NewResponse(status, "text/plain; charset=utf-8", []byte(text+"\n"))
	response.Header.Add("cache-control", "no-store")
	return response
}

// unfit says why the server should get no traffic, or returns "".
func (a *API) unfit(ctx context.Context) string {
	if a.streams.Err() != nil {
		return "stopping"
	}
	if a.Cluster == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(kvstore.AsOf(ctx, time.Now().Add(-feedMaxAge)), feedPatience)
	defer cancel()
	switch err, self := a.Meta.Sync(ctx), a.Cluster.Self(); {
	case err != nil:
		return "cut off from the metadata database"
	case self.Draining:
		return "draining"
	case !self.Alive:
		return "this node's lease has lapsed"
	}
	return ""
}
