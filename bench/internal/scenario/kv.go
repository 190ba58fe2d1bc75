package scenario

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	kvPasses = 20 // timed reads of each key

	kvConfig = `{"name": "reader", "main": "reader.js", "kv_namespaces": [{"binding": "KV", "id": "bench"}]}`
	kvScript = `export default {
	async fetch(request, env) {
		return new Response(await env.KV.get(request.url.slice(request.url.lastIndexOf("/") + 1)));
	},
};`
)

// kv times reads of KV values on one connection: through the REST API, and
// through a script that answers each request with one value.
func (r *run) kv(ctx context.Context) error {
	kv, err := r.kvRequests(r.server)
	if err := errors.Join(err, deployReader(ctx, r.server)); err != nil {
		return err
	}
	return r.timeStages(ctx, []stage{
		{"KV write over HTTP", kv.api, kv.writes, 1},
		{"KV first read over HTTP", kv.api, kv.direct, 1},
		{"KV read over HTTP", kv.api, kv.direct, kvPasses},
		{"KV read from a script", r.server.URL, kv.scripted, kvPasses},
	})
}

func deployReader(ctx context.Context, server *target.Local) error {
	return server.Deploy(ctx, map[string]string{"wrangler.json": kvConfig, "reader.js": kvScript}, ".")
}

// kvRequests write random values, and read them back in two ways.
type kvRequests struct {
	api                      *url.URL
	writes, direct, scripted []wire.Request
}

func (r *run) kvRequests(server *target.Local) (kv kvRequests, err error) {
	if kv.api, err = url.Parse(server.Exports["CLOUDFLARE_API_BASE_URL"]); err != nil {
		return kv, err
	}
	values := kv.api.JoinPath("accounts", server.Exports["CLOUDFLARE_ACCOUNT_ID"], "storage/kv/namespaces/bench/values")
	token := server.Exports["CLOUDFLARE_API_TOKEN"]
	for _, n := range r.numbers {
		key, value := strconv.Itoa(n), randomText(r.objectBytes)
		get := wire.Plain(http.MethodGet, values.JoinPath(key), token, nil)
		call := wire.Plain(http.MethodGet, scriptURL(server, "reader").JoinPath(key), "", nil)
		kv.writes = append(kv.writes, wire.Plain(http.MethodPut, values.JoinPath(key), token, value))
		kv.direct = append(kv.direct, get.Wanting(wire.DigestOf(value)))
		kv.scripted = append(kv.scripted, call.Wanting(wire.DigestOf(value)))
	}
	return kv, nil
}

func randomText(size int) (text []byte) {
	for len(text) < size {
		text = append(text, rand.Text()...)
	}
	return text[:size]
}
