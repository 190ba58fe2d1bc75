package scenario

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	kvPasses  = 20 // timed reads of each key
	kvTimeout = time.Hour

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
	exports := r.server.Exports
	api, err := url.Parse(exports["CLOUDFLARE_API_BASE_URL"])
	if err := errors.Join(err, r.server.Deploy(ctx, map[string]string{"wrangler.json": kvConfig, "reader.js": kvScript}, ".")); err != nil {
		return err
	}
	values := api.JoinPath("accounts", exports["CLOUDFLARE_ACCOUNT_ID"], "storage/kv/namespaces/bench/values")
	script := r.scriptURL("reader")
	token := exports["CLOUDFLARE_API_TOKEN"]

	var writes, direct, scripted []wire.Request
	for _, n := range r.numbers {
		key, value := strconv.Itoa(n), randomText(r.objectBytes)
		get := wire.Plain(http.MethodGet, values.JoinPath(key), token, nil)
		call := wire.Plain(http.MethodGet, script.JoinPath(key), "", nil)
		writes = append(writes, wire.Plain(http.MethodPut, values.JoinPath(key), token, value))
		direct = append(direct, get.Wanting(wire.DigestOf(value)))
		scripted = append(scripted, call.Wanting(wire.DigestOf(value)))
	}
	for _, stage := range []struct {
		name     string
		server   *url.URL
		requests []wire.Request
		passes   int
	}{
		{"KV write over HTTP", api, writes, 1},
		{"KV first read over HTTP", api, direct, 1},
		{"KV read over HTTP", api, direct, kvPasses},
		{"KV read from a script", r.server.URL, scripted, kvPasses},
	} {
		times, err := timeEach(ctx, stage.server, stage.requests, stage.passes)
		if err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
		r.noteLatency(stage.name, times)
	}
	return nil
}

func randomText(size int) (text []byte) {
	for len(text) < size {
		text = append(text, rand.Text()...)
	}
	return text[:size]
}

// timeEach sends the requests in turn, and returns their latencies in order.
func timeEach(ctx context.Context, server *url.URL, requests []wire.Request, passes int) ([]time.Duration, error) {
	conn, err := wire.Dial(ctx, server, time.Now().Add(kvTimeout))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	times := make([]time.Duration, passes*len(requests))
	for i := range times {
		began := time.Now()
		err := conn.Do(&requests[i%len(requests)])
		if times[i] = time.Since(began); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
	}
	slices.Sort(times)
	return times, nil
}
