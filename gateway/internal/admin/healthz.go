package admin

import (
	"context"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/web"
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
	switch err, self := a.Monitor.CheckFeed(ctx), a.Cluster.Self(); {
	case err != nil:
		return "cut off from the metadata database"
	case self.Draining:
		return "draining"
	case a.Cluster.Stranded(), self.Edge && !slices.ContainsFunc(a.Drives.Drives(), (*drive.Drive).Online):
		return "cut off from the core nodes"
	case !self.Alive:
		return "this node's lease has lapsed"
	}
	return ""
}
