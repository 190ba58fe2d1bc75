//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
	"github.com/ledgestore/ledge/internal/slowlink"
)

const edgeConfig = `{"name": "app", "main": "app.js", "assets": {"directory": "public"},
	"kv_namespaces": [{"binding": "KV", "id": "notes"}], "r2_buckets": [{"binding": "R2", "bucket_name": "site"}],
	"durable_objects": {"bindings": [{"name": "COUNTER", "class_name": "Counter"}]},
	"migrations": [{"tag": "1", "new_sqlite_classes": ["Counter"]}]}`

const edgeScript = `export class Counter {
	constructor(state) { this.storage = state.storage; }
	async fetch() {
		const n = ((await this.storage.get("n")) ?? 0) + 1;
		await this.storage.put("n", n);
		return new Response("count " + n);
	}
}
export default {
	async fetch(request, env) {
		const [, verb, key] = new URL(request.url).pathname.split("/");
		if (verb == "count") return env.COUNTER.get(env.COUNTER.idFromName("one")).fetch(request);
		if (verb == "r2") return env.R2.get(key).then((o) => new Response(o.body));
		if (request.method == "PUT") await env.KV.put(key, await request.text());
		return new Response(request.cf.colo + " " + (await env.KV.get(key, { cacheTtl: 45 })));
	},
};`

// The link to the edge node is slow enough for a stale answer to be likely where
// one is possible. What it still answers once the link is cut must be local.
func TestClusterEdgeAnswersByItselfOnlyWhatItMay(t *testing.T) {
	t.Parallel()
	link := slowlink.New()
	t.Cleanup(link.Close)
	core, edge := joinAcross(t, link)
	deployEdgeApp(t, core)
	site, large := core.Bucket("site"), strings.Repeat("large ", 20_000)
	core.Run("bucket", "public", "site")
	link.SetRoundTrip(20 * time.Millisecond)
	app := func(path string) string { return edge.At("app.fn.localhost", path) }
	page := func(path string) string { return edge.At("site.web.localhost", path) }

	for i := range 3 {
		text := fmt.Sprint("version ", i)
		must(t, site.Put("page", []byte(text)))
		if got, err := edge.Bucket("site").Get("page"); err != nil || string(got) != text {
			t.Errorf("a signed read gave %q (%v), want %q", got, err, text)
		}
		edge.Expect(page("/page"), http.StatusOK, text)
		must(t, site.Put("bound", []byte(text)))
		edge.Expect(app("/r2/bound"), http.StatusOK, text)
		if reply := edge.Fetch(http.MethodPut, app("/kv/own"), text); reply.Body != "SYD "+text {
			t.Errorf("after its own write of %q, the script read %q", text, reply.Body)
		}
	}
	must(t, edge.Bucket("site").Put("upload", []byte(large)))
	edge.Fetch(http.MethodPut, app("/kv/large"), large)
	if core.Run("kv", "get", "notes", "large") != large {
		t.Error("the core node lacks the value that the edge node wrote")
	}
	for _, text := range []string{"first", "second"} {
		edge.Run("kv", "put", "notes", "rest", text)
		if got := edge.Run("kv", "get", "notes", "rest"); got != text {
			t.Errorf("after its own write of %q, the REST API read %q", text, got)
		}
	}
	edge.Expect(app("/count"), http.StatusOK, "count 1")
	core.Expect(core.At("app.fn.localhost", "/count"), http.StatusOK, "count 2")

	edge.Expect(app("/kv/later"), http.StatusOK, "SYD null")
	core.Run("kv", "put", "notes", "later", "here")
	ledgetest.Eventually(t, "a write to reach the edge", func() bool { return edge.Fetch(http.MethodGet, app("/kv/later"), "").Body == "SYD here" })

	expectPublic := func() {
		edge.Expect(app("/kv/later"), http.StatusOK, "SYD here")
		edge.Expect(app("/kv/large"), http.StatusOK, large)
		edge.Expect(app("/kv/never"), http.StatusOK, "SYD null")
		edge.Expect(app("/style.css"), http.StatusOK, "body {}")
		edge.Expect(page("/upload"), http.StatusOK, large)
		edge.Expect(page("/upload"), http.StatusPartialContent, "arge", "Range", "bytes=1-4")
		edge.Expect(page("/never"), http.StatusNotFound, "")
		edge.Expect(edge.At("localhost", "/site/page"), http.StatusOK, "version 2")
	}
	expectPublic()
	link.SetCut(true)
	expectPublic()
	if got, err := edge.Bucket("site").Get("page"); err == nil || !strings.Contains(err.Error(), "503") {
		t.Errorf("a signed read on a node that is cut off gave %q, %v", got, err)
	}
	ledgetest.Eventually(t, "/healthz to fail", func() bool { return edge.Health() == http.StatusServiceUnavailable })

	core.Run("bucket", "private", "site")
	link.SetCut(false)
	ledgetest.Eventually(t, "/healthz to pass", func() bool { return edge.Health() == http.StatusOK })
	edge.Expect(page("/upload"), http.StatusForbidden, "")
	if _, err := os.Stat(edge.Drive(1)); !os.IsNotExist(err) {
		t.Errorf("the edge node has a drive (%v)", err)
	}
}

// joinAcross starts a core node, and an edge node that reaches it and the database over link.
func joinAcross(t *testing.T, link *slowlink.Link) (core, edge *ledgetest.Server) {
	c := ledgetest.NewCluster(t, 0)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	listen := listener.Addr().String()
	advertise, err := link.To(listen)
	must(t, err)
	database, err := url.Parse(c.Metadata)
	must(t, err)
	database.Host, err = link.To(database.Host)
	must(t, err)
	must(t, listener.Close())
	core = c.Join(ledgetest.Flags("--cluster-listen", listen, "--cluster-advertise", advertise))
	return core, c.Join(ledgetest.Flags("--edge", "--colo", "SYD", "--metadata", database.String()))
}

func deployEdgeApp(t *testing.T, s *ledgetest.Server) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "public"), 0o700))
	for name, text := range map[string]string{"wrangler.json": edgeConfig, "app.js": edgeScript, "public/style.css": "body {}"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	s.Run("deploy", dir)
}
