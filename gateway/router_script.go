package gateway

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/gateway/internal/domains"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/gateway/internal/hosts"
	"github.com/ledgestore/ledge/gateway/internal/websocket"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

// script serves a client's request with a script.
func (rt *router) script(call invoke.Call) edge.Exchange {
	call.Request.Trace.API = web.ScriptAPI
	return edge.ExchangeFunc(func(ctx context.Context) *web.Response {
		if !call.Request.WantsWebSocket() {
			return rt.run(ctx, call)
		}
		response, err := websocket.Relay(call.Request, func() *web.Response { return rt.run(ctx, call) })
		if err != nil {
			response = plainText(http.StatusBadRequest, "This is not a valid handshake for a WebSocket of version 13.\n")
			response.Header.Add("sec-websocket-version", "13")
		}
		return response
	})
}

// run calls a script. Why one failed goes to the log and not to the caller,
// since an exception may quote what the script keeps secret.
func (rt *router) run(ctx context.Context, call invoke.Call) *web.Response {
	result, err := rt.scripts.Run(ctx, call)
	if err == nil {
		if id := functions.AssetID(result.Response); id != "" {
			err = rt.sites.CompressAsset(ctx, call.Request, result.Response, id)
		}
	}
	if err != nil {
		return rt.fail(call.Script, call.Request, err)
	}
	return result.Response
}

// behindRoute returns what serves a routed script's fetches to its own host: the
// custom domain of that name. The network would only lead back to the route.
func (rt *router) behindRoute(visit *web.Request) func(context.Context, *web.Request) (*web.Response, error) {
	return func(ctx context.Context, fetched *web.Request) (*web.Response, error) {
		ctx = rt.nearby(ctx)
		r := *fetched
		r.Client, r.Header = visit.Client, slices.Clone(r.Header)
		r.Header.Delete("accept-encoding") // the script may want to read the page
		d, err := rt.custom.Resolve(ctx, hosts.Name(visit.Host))
		switch {
		case errors.Is(err, domains.ErrNoDomain):
			return plainText(http.StatusBadGateway, "No site or script is behind this route: its host is not a custom domain.\n"), nil
		case err != nil:
			return rt.sites.Fail(d.Bucket, err), nil
		case d.Script != "":
			return rt.run(ctx, invoke.Call{Script: d.Script, Request: &r}), nil
		}
		return rt.sites.Serve(ctx, &r, d.Bucket), nil
	}
}

func (rt *router) fail(script string, r *web.Request, err error) *web.Response {
	switch {
	case errors.Is(err, invoke.ErrNoScript):
		return plainText(http.StatusNotFound, "No script is deployed at this address.\n")
	case errors.Is(err, invoke.ErrBusy):
		return retryShortly("Too many script requests are in flight.")
	case errors.Is(err, kvstore.ErrUnavailable):
		return retryShortly(noMetadata)
	}
	rt.log.Warn("script request failed", "request_id", r.ID, "script", script, "method", r.Method, "path", r.Path, "error", err)
	return plainText(http.StatusInternalServerError, "The script failed. The server's log has the cause.\n")
}

func retryShortly(why string) *web.Response {
	response := plainText(http.StatusServiceUnavailable, why+" Retry shortly.\n")
	response.Header.Add("retry-after", "1")
	return response
}

func plainText(status int, text string) *web.Response {
	return web.NewResponse(status, "text/plain; charset=utf-8", []byte(text))
}
