package gateway

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func (r *rig) get(host, path string, status int, part string) string {
	r.t.Helper()
	return r.expect(r.request(http.MethodGet, host, path, ""), status, part)
}

func TestRoutesStandInFrontOfDomainsAndSurviveARestart(t *testing.T) {
	config := testConfig(t)
	r, ctx := start(t, config), t.Context()
	r.expect(r.signed(http.MethodPut, "", "/site", ""), http.StatusOK, "")
	r.expect(r.signed(http.MethodPut, "", "/site/page", "stored"), http.StatusOK, "")
	r.expect(r.signed(http.MethodPut, "", "/site/raw", "untouched"), http.StatusOK, "")
	must(r.admin.SetPublic(ctx, "site", true))
	must(r.admin.Deploy(ctx, "app", module(t, `return new Response("app " + request.method + await request.text())`)))
	must(r.admin.Deploy(ctx, "wrap", module(t, `const behind = await fetch(request); return new Response("[" + await behind.text() + "]", behind)`)))
	must(r.admin.AssignDomain(ctx, "www.a.test", adminapi.Destination{Bucket: "site"}))
	must(r.admin.AssignDomain(ctx, "api.a.test", adminapi.Destination{Script: "app"}))
	must(r.admin.AddRoute(ctx, adminapi.Route{Pattern: "*.A.test/*", Script: "wrap"}))
	must(r.admin.AddRoute(ctx, adminapi.Route{Pattern: "*.a.test/raw"}))

	r.stop()
	r = start(t, config)
	r.get("www.a.test", "/page", http.StatusOK, "[stored]")
	r.expect(r.request(http.MethodPost, "api.a.test:80", "/", " body"), http.StatusOK, "[app POST body]")
	r.get("other.a.test", "/", http.StatusBadGateway, "[No site or script is behind")
	r.get("a.test", "/site/page", http.StatusOK, "stored") // which is S3's
	for host, want := range map[string]string{"www.a.test": "untouched", "api.a.test": "app GET"} {
		if got := r.get(host, "/raw", http.StatusOK, ""); got != want {
			t.Errorf("%s is exempt, but answered %q", host, got)
		}
	}

	must(r.admin.DeleteScript(ctx, "wrap"))
	must(r.admin.DeleteScript(ctx, "app"))
	if got := fmt.Sprint(must(r.admin.Routes(ctx)), len(must(r.admin.Domains(ctx)))); got != "[{*.a.test/raw }] 1" {
		t.Errorf("deleted scripts left %s", got)
	}
	must(r.admin.RemoveRoute(ctx, "*.a.test/raw"))
	_, err := r.admin.RemoveRoute(ctx, "*.a.test/raw")
	refused(t, err, http.StatusNotFound, "no such route")
}

func TestRoutesTakeNothingFromS3OrOtherScripts(t *testing.T) {
	config := testConfig(t)
	config.Domain = "s3.example.test"
	r, ctx := start(t, config), t.Context()
	d := module(t, `return new Response("ok")`)
	d.Routing = adminapi.Routing{Routes: []string{"a.test/*"}, Domains: []string{"b.test"}}
	must(r.admin.Deploy(ctx, "first", d))

	for _, pattern := range []string{"s3.example.test/x", "bucket.s3.example.test/*", "*.s3.example.test/*", "*.example.test/*", "*3.example.test/", "localhost/*", "*host/*"} {
		_, err := r.admin.AddRoute(ctx, adminapi.Route{Pattern: pattern, Script: "first"})
		refused(t, err, http.StatusConflict, "server's own names")
	}
	_, err := r.admin.AddRoute(ctx, adminapi.Route{Pattern: "127.0.0.1/*", Script: "first"})
	refused(t, err, http.StatusBadRequest, "must be a name")
	_, err = r.admin.AddRoute(ctx, adminapi.Route{Pattern: "c.test/*", Script: "missing"})
	refused(t, err, http.StatusNotFound, "no script")

	for want, routing := range map[string]adminapi.Routing{
		"a route of the script first": {Routes: []string{"free.test/*", "A.test/*"}},
		"b.test serves first":         {Routes: []string{"free.test/*"}, Domains: []string{"B.test"}},
		"server's own names":          {Domains: []string{"s3.example.test"}},
	} {
		d.Routing = routing
		_, err = r.admin.Deploy(ctx, "second", d)
		refused(t, err, http.StatusConflict, want)
	}

	d.Routing = adminapi.Routing{Routes: []string{"c.test/*", "c.test/*"}, OwnHost: new(false)}
	must(r.admin.Deploy(ctx, "first", d))
	r.get("c.test", "/", http.StatusOK, "ok")
	r.get("b.test", "/", http.StatusOK, "ok")
	r.get("a.test", "/", http.StatusForbidden, "AccessDenied")
	r.get("free.test", "/", http.StatusForbidden, "AccessDenied")
	r.get("first.fn.s3.example.test", "/", http.StatusNotFound, "No script")
}

func TestScriptsKnowTheirVisitorsAndReachAllowedNetworks(t *testing.T) {
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "reached") }))
	defer origin.Close()
	d := module(t, `const { cf, headers } = request;
		return new Response([cf.colo, cf.country, headers.get("cf-connecting-ip"), await (await fetch("`+origin.URL+`")).text()].join())`)
	d.Bucket = "files"
	for proxy, want := range map[string]string{"127.0.0.1": "FRA,DE,203.0.113.7,reached", "127.0.0.2": "FRA,,127.0.0.1,reached"} {
		config := testConfig(t)
		config.Colo, config.CountryHeader, config.TrustedProxies, config.AllowNet = "FRA", "CF-IPCountry", []string{proxy}, []string{"127.0.0.1"}
		r := start(t, config)
		r.expect(r.signed(http.MethodPut, "", "/files", ""), http.StatusOK, "")
		must(r.admin.Deploy(t.Context(), "app", d))
		for _, request := range []*http.Request{r.request(http.MethodGet, "app.fn.example.test", "/", ""), r.signed(http.MethodGet, "files.example.test", "/key", "")} {
			request.Header.Set("CF-IPCountry", "de")
			request.Header.Set("X-Forwarded-For", "203.0.113.7")
			r.expect(request, http.StatusOK, want)
		}
	}
}

func TestBadSurroundingsFormatNothing(t *testing.T) {
	for want, change := range map[string]func(*Config){
		`allowed network "lan"`: func(c *Config) { c.AllowNet = []string{"lan"} },
		"needs a trusted proxy": func(c *Config) { c.CountryHeader = "X-Country" },
		"MaxMind":               func(c *Config) { c.GeoIP = []string{c.DataDir + ".mmdb"} },
	} {
		config := testConfig(t)
		change(&config)
		_, err := Start(t.Context(), config)
		if _, made := os.Stat(config.DataDir); !strings.Contains(fmt.Sprint(err), want) || made == nil {
			t.Errorf("got %v, want %q and no data folder", err, want)
		}
	}
}
