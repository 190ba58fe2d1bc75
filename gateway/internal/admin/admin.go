// Package admin serves the admin port: /healthz, and ledge's own API.
package admin

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/job"
	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Config is what the API manages.
type Config struct {
	Blobs      *blobstore.Store
	Domains    *domains.Table
	Drives     *drive.Set
	Jobs       *job.Runner
	Keys       *access.Keys
	KV         *kvgate.Gate
	Namespaces *namespace.Store
	Meter      *usage.Meter
	Pipeline   *pipeline.Pipeline
	Routes     *routes.Table
	Scripts    *functions.Service
	Public     hosts.Address // of the other port, which has objects, sites and scripts
	Log        *slog.Logger
}

// API is the admin port's edge.Handler.
type API struct {
	Config
	routes []route

	// attaching keeps a script from being deleted while it is being attached.
	// Were that to happen, the bucket would fail closed until it was detached.
	attaching sync.Mutex
}

// New returns the API.
func New(config Config) *API {
	a := &API{Config: config}
	a.routes = []route{
		{http.MethodGet, "/server", anyKey, a.server},
		{http.MethodGet, "/usage", anyKey, a.usage},
		{http.MethodGet, "/prices", anyKey, a.prices},
		{http.MethodGet, "/buckets/*/quota", anyKey, a.quota},
		{http.MethodPut, "/buckets/*/quota", rootOnly, a.setQuota},
		{http.MethodGet, "/buckets", anyKey, a.listBuckets},
		{http.MethodPut, "/buckets/*/public", anyKey, a.setPublic},
		{http.MethodPut, "/buckets/*/fallback", anyKey, a.setFallback},
		{http.MethodPut, "/buckets/*/script", rootOnly, a.attach},
		{http.MethodDelete, "/buckets/*/script", rootOnly, a.detach},
		{http.MethodGet, "/keys", rootOnly, a.listKeys},
		{http.MethodPost, "/keys", rootOnly, a.createKey},
		{http.MethodDelete, "/keys/*", rootOnly, a.revokeKey},
		{http.MethodGet, "/domains", rootOnly, a.listDomains},
		{http.MethodPut, "/domains/*", rootOnly, a.assignDomain},
		{http.MethodDelete, "/domains/*", rootOnly, a.removeDomain},
		{http.MethodGet, "/scripts", rootOnly, a.listScripts},
		{http.MethodGet, "/scripts/*", rootOnly, a.getScript},
		{http.MethodPut, "/scripts/*", rootOnly, a.deploy},
		{http.MethodDelete, "/scripts/*", rootOnly, a.deleteScript},
		{http.MethodGet, "/scripts/*/versions", rootOnly, a.listVersions},
		{http.MethodGet, "/scripts/*/deployments", rootOnly, a.listDeployments},
		{http.MethodPost, "/scripts/*/deployments", rootOnly, a.activate},
		{http.MethodPatch, "/scripts/*/secrets", rootOnly, a.setSecrets},
		{http.MethodPut, "/scripts/*/crons", rootOnly, a.setCrons},
		{http.MethodPost, "/scripts/*/assets", rootOnly, a.beginAssets},
		{http.MethodPost, "/scripts/*/assets/*", rootOnly, a.putAssets},
		{http.MethodGet, "/status", rootOnly, a.status},
		{http.MethodGet, "/drives", rootOnly, a.listDrives},
		{http.MethodPost, "/drives", rootOnly, a.addDrive},
		{http.MethodPost, "/drives/retire", rootOnly, a.retireDrive},
		{http.MethodPost, "/scrub", rootOnly, a.scrub},
		{http.MethodPost, "/heal", rootOnly, a.heal},
		{http.MethodGet, "/job", rootOnly, a.job},
	}
	a.routes = append(a.routes, a.routingRoutes()...)
	return a
}

// Begin authenticates a request and finds its route.
func (a *API) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	if r.Path == "/healthz" {
		return nil, web.NewResponse(http.StatusOK, "text/plain; charset=utf-8", []byte("ok\n"))
	}
	path, ok := strings.CutPrefix(r.Path, adminapi.Prefix)
	if !ok {
		return nil, a.failure(r, refuse(http.StatusNotFound,
			"this is ledge's admin port, which serves /healthz, %s and %s; S3 is at %s",
			adminapi.Prefix, adminapi.CloudflarePrefix, a.Public.EndpointFrom(r.Host)))
	}
	caller, err := a.authenticate(ctx, r)
	if err != nil {
		return nil, a.failure(r, err)
	}
	route, names, refusal := a.find(r.Method, path)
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
