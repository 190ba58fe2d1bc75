// Package cloudflare serves the part of Cloudflare's API that wrangler and its
// SDKs use for Workers, KV, R2, D1 and Hyperdrive. Each product keeps its table of routes beside its handlers.
package cloudflare

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/routes"
	"github.com/ledgestore/ledge/gateway/internal/signin"
	"github.com/ledgestore/ledge/gateway/internal/tail"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/internal/web"
)

// Config is what the API reaches.
type Config struct {
	SignIn   *signin.Guard
	KV       *kvgate.Gate
	Pipeline *pipeline.Pipeline
	Scripts  *functions.Service
	Deployer Deployer
	Routes   *routes.Table
	Tails    *tail.Sessions
	Secrets  *secret.Box   // signs the tokens of asset uploads
	Public   hosts.Address // of the port that has objects, sites and scripts
	Log      *slog.Logger
}

// API is an edge.Handler for the paths under adminapi.CloudflarePrefix.
type API struct {
	Config
	edge.Handler         // for all other paths
	routes       []route // for any key, with that key's rights
	rootRoutes   []route
	tokenRoutes  []route // which carry a token of their own in place of a key
}

// New returns the API, in front of the handler of the rest of its port.
func New(config Config, rest edge.Handler) *API {
	a := &API{Config: config, Handler: rest}
	a.routes = slices.Concat(
		a.valueRoutes(), a.bulkRoutes(), a.namespaceRoutes(), a.databaseRoutes(),
		a.objectRoutes(), a.bucketRoutes(), a.publicRoutes(), a.metricsRoutes(), accountRoutes(),
	)
	a.rootRoutes = slices.Concat(a.scriptRoutes(), a.versionRoutes(), a.secretRoutes(), a.addressRoutes(), a.assetRoutes(), a.tailRoutes(), a.hyperdriveRoutes())
	a.tokenRoutes = append(a.dumpRoutes(),
		route{http.MethodPost, workersPath + "/assets/upload", a.uploadAssets},
		route{http.MethodGet, tailSocketPath, a.connectTail},
	)
	return a
}

// Begin authenticates a request and finds its route.
func (a *API) Begin(ctx context.Context, r *web.Request) (edge.Exchange, *web.Response) {
	path, ok := strings.CutPrefix(r.Path, adminapi.CloudflarePrefix)
	if !ok {
		return a.Handler.Begin(ctx, r)
	}
	r.Trace.API = web.CloudflareAPI
	var caller access.Caller
	route, names, _ := find(a.tokenRoutes, r.Method, path)
	if r.Trace.Operation = route.path; route.serve == nil {
		var err error
		var refusal *web.Response
		if caller, err = a.authenticate(ctx, r); err != nil {
			return nil, a.fail(r, err)
		}
		route, names, refusal = a.findFor(caller, r.Method, path)
		if r.Trace.Operation = route.path; refusal != nil {
			return nil, refusal
		}
	}
	query, err := url.ParseQuery(strings.ReplaceAll(r.Query, ";", "%3B")) // only & separates
	if err != nil {
		return nil, a.fail(r, refuse(http.StatusBadRequest, codeParameter, "read the query: %v", err))
	}
	return edge.ExchangeFunc(func(ctx context.Context) *web.Response {
		ctx = notify.WithCause(ctx, notify.Cause{Principal: caller.User, Client: r.Client.String(), RequestID: r.ID})
		result, err := route.serve(ctx, call{Request: r, caller: caller, names: names, query: query})
		if err != nil {
			return a.fail(r, err)
		}
		return success(result)
	}), nil
}

func (a *API) authenticate(ctx context.Context, r *web.Request) (access.Caller, error) {
	accessKey, secretKey, ok := access.ParseBearer(r.Header.Get("authorization"))
	if !ok {
		return access.Caller{}, refuse(http.StatusUnauthorized, codeAuthentication, "Authentication error: the API token must be ACCESS_KEY:SECRET_KEY")
	}
	caller, err := a.SignIn.Authenticate(ctx, r.Client, accessKey, secretKey)
	if errors.Is(err, access.ErrDenied) {
		err = refuse(http.StatusUnauthorized, codeAuthentication, "Authentication error: the access key or the secret key is wrong, or the key has expired")
	}
	r.Trace.User, r.Trace.AccessKey = caller.User, caller.AccessKey
	return caller, err
}

func (a *API) fail(r *web.Request, err error) *web.Response {
	if limit, ok := errors.AsType[*signin.LimitError](err); ok {
		response := refuse(http.StatusTooManyRequests, codeAuthentication, "Authentication error: %v", limit).response()
		response.Header.Add("retry-after", limit.RetryAfter())
		return response
	}
	f := failureOf(err)
	if f.status >= http.StatusInternalServerError {
		a.Log.Error("API request failed", "request_id", r.ID, "method", r.Method, "path", r.Path, "error", err)
	}
	return f.response()
}
