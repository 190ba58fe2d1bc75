package admin

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

func (a *API) metricsRoutes() []route {
	return []route{{http.MethodGet, "/traffic", rootOnly, a.traffic}}
}

func (a *API) traffic(context.Context, call) (any, error) { return a.Monitor.Traffic(), nil }

// metrics answers Prometheus, which holds the metrics token or the root key.
func (a *API) metrics(ctx context.Context, r *web.Request) *web.Response {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		refusal := a.failure(r, refuse(http.StatusMethodNotAllowed, "this route takes GET, not %s", r.Method))
		refusal.Header.Add("allow", "GET, HEAD")
		return refusal
	}
	r.Trace.Operation = "/metrics"
	if !a.holdsMetricsToken(r) {
		caller, err := a.authenticate(ctx, r)
		if err == nil && !caller.Root {
			err = refuse(http.StatusForbidden, "only the root key and the metrics token may read the metrics")
		}
		if err != nil {
			return a.failure(r, err)
		}
	}
	return a.Monitor.Metrics(ctx)
}

// holdsMetricsToken compares digests, so that its time tells not even a length.
func (a *API) holdsMetricsToken(r *web.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(a.MetricsToken))
	return a.MetricsToken != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
