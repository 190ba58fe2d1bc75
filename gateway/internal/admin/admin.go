// Package admin serves the admin port: /healthz, /metrics, and ledge's own API.
package admin

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/audit"
	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/events"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/job"
	"github.com/ledgestore/ledge/gateway/internal/monitor"
	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/gateway/internal/signin"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/backup/feed"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/importer"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Config is what the API manages.
type Config struct {
	Audit      *audit.Log
	Backup     feed.Source
	Blobs      *blobstore.Store
	Cluster    *cluster.Node // nil on a single machine
	Domains    *domains.Table
	Drives     *drive.Set
	Events     *events.Service
	Importer   *importer.Importer
	Jobs       *job.Runner
	Keys       *access.Keys
	KV         *kvgate.Gate
	Namespaces *namespace.Store
	Meta       *kvstore.Store
	Meter      *usage.Meter
	Monitor    *monitor.Monitor
	Pipeline   *pipeline.Pipeline
	Routes     *routes.Table
	SignIn     *signin.Guard
	Scripts    *functions.Service
	Public     hosts.Address // of the other port, which has objects, sites and scripts
	Log        *slog.Logger

	MetricsToken string // opens /metrics, and nothing else
}

// API is the admin port's edge.Handler.
type API struct {
	Config
	routes    []route
	described func() (any, error) // in OpenAPI, made once

	streams    context.Context // ends when the server starts to stop
	endStreams context.CancelFunc
}

// New returns the API.
func New(config Config) *API {
	a := &API{Config: config}
	a.streams, a.endStreams = context.WithCancel(context.Background())
	a.routes = slices.Concat(
		a.coreRoutes(), a.objectRoutes(), a.routingRoutes(), a.logsRoutes(), a.eventRoutes(),
		a.importRoutes(), a.backupRoutes(), a.auditRoutes(), a.metricsRoutes(), a.nodeRoutes(),
	)
	a.described = sync.OnceValues(a.describeRoutes)
	return a
}

// Begin authenticates a request and finds its route.
func (a *API) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	if r.Path == "/healthz" {
		return nil, a.healthz(ctx)
	}
	if r.Path == "/metrics" {
		return nil, a.metrics(ctx, r)
	}
	path, ok := strings.CutPrefix(r.Path, adminapi.Prefix)
	if !ok {
		return nil, a.failure(r, refuse(http.StatusNotFound,
			"this is ledge's admin port, which serves the console, /healthz, /metrics, %s and %s; S3 is at %s",
			adminapi.Prefix, adminapi.CloudflarePrefix, a.Public.EndpointFrom(r.Host)))
	}
	route, names, refusal := a.find(r.Method, path)
	r.Trace.API, r.Trace.Operation = web.AdminAPI, route.path
	var caller access.Caller
	if route.audience != anyone {
		var err error
		if caller, err = a.authenticate(ctx, r); err != nil {
			return nil, a.failure(r, err)
		}
	}
	if refusal != nil {
		return nil, refusal
	}
	if route.audience == rootOnly && !caller.Root {
		return nil, a.failure(r, refuse(http.StatusForbidden, "only the root key may do this"))
	}
	query, err := url.ParseQuery(r.Query)
	if err != nil {
		return nil, a.failure(r, refuse(http.StatusBadRequest, "read the query: %v", err))
	}
	return edge.ExchangeFunc(func(ctx context.Context) *web.Response {
		ctx = notify.WithCause(ctx, notify.Cause{Principal: caller.User, Client: r.Client.String(), RequestID: r.ID})
		result, err := route.serve(ctx, call{Request: r, caller: caller, names: names, query: query})
		if err != nil {
			return a.failure(r, err)
		}
		if response, ok := result.(*web.Response); ok {
			return response
		}
		return reply(http.StatusOK, result)
	}), nil
}

// Refuse words the edge's errors like the API's own.
func (*API) Refuse(status int, _, message string) *web.Response {
	return errorResponse(&adminapi.Error{Status: status, Message: message})
}

func (a *API) server(_ context.Context, c call) (any, error) {
	return adminapi.Server{Endpoint: a.Public.EndpointFrom(c.Host), Domain: string(a.Public.Domain)}, nil
}
