package site

import (
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/cors"
	"github.com/ledgestore/ledge/internal/website"
)

func (f fixture) redirects(target string, status int, location string) {
	f.Helper()
	response, _ := f.expect("GET "+target, status, "")
	f.has(response, "location", location)
}

func TestRoutingRules(t *testing.T) {
	config := siteConfig()
	config.Website.Rules = []website.Rule{
		{Prefix: "old/", Redirect: website.Redirect{Prefix: new("new docs/")}},
		{Prefix: "old/shadowed", Redirect: website.Redirect{Key: new("never")}},
		{Prefix: "strip", Redirect: website.Redirect{Prefix: new("")}},
		{Prefix: "find", Redirect: website.Redirect{Key: new("search?q=all"), Status: 307}},
		{Prefix: "docs/", Status: 404, Redirect: website.Redirect{Protocol: "https", Host: "archive.test", Prefix: new("#!/"), Status: 302}},
	}
	f := newFixture(t, config)
	f.redirects("/old/shadowed?a=1", 301, "http://site.test/new%20docs/shadowed?a=1")
	f.redirects("/old/a%3Fb%23%0D%0A", 301, "http://site.test/new%20docs/a%3Fb%23%0D%0A")
	f.redirects("/strip/example.com", 301, "http://site.test//example.com")
	f.redirects("/finder?a=1", 307, "http://site.test/search?q=all")
	f.redirects("/docs/gone", 302, "https://archive.test/#!/gone")
	f.expect("GET /docs/", 200, "docs")
	f.expect("GET /gone", 404, "lost")
}

func TestRedirectingEverythingNeedsNothingPublic(t *testing.T) {
	f := newFixture(t, blobstore.BucketConfig{Website: &website.Config{RedirectAll: &website.Redirect{Host: "www.site.test"}}})
	f.redirects("/", 301, "http://www.site.test/")
	f.redirects("/index.html?a=b", 301, "http://www.site.test/index.html?a=b")
}

func TestAnObjectCanBeARedirect(t *testing.T) {
	f := newFixture(t, siteConfig())
	f.put("moved", "", "x-amz-website-redirect-location", "/docs/")
	f.put("away/index.html", "text", "x-amz-website-redirect-location", "https://other.test/é")
	f.redirects("/moved", 301, "/docs/")
	f.redirects("/away/", 301, "https://other.test/%C3%A9")
}

func TestASinglePageAppGetsEveryMissingPage(t *testing.T) {
	config := siteConfig()
	config.Website.SinglePage = true
	f := newFixture(t, config)
	for _, path := range []string{"/users/7", "/users/jo.doe", "/users/", "/about.html"} {
		response, _ := f.expect("GET "+path, 200, "home")
		f.has(response, "content-type", htmlType)
		f.expect("GET "+path, 304, "", fields("if-none-match", response.Header.Get("etag"))...)
	}
	f.expect("GET /app.3f2a.js", 404, "lost")
	f.redirects("/docs", 302, "/docs/")
}

func TestCORSCoversPagesAndErrors(t *testing.T) {
	const origin = "https://app.test"
	config := siteConfig()
	config.CORS = []cors.Rule{{Origins: []string{origin}, Methods: []string{"GET"}}}
	f := newFixture(t, config)
	for line, status := range map[string]int{"GET /": 200, "GET /nope": 404, "OPTIONS /": 200} {
		response, _ := f.expect(line, status, "", fields("origin", origin, "access-control-request-method", "GET")...)
		f.has(response, "access-control-allow-origin", origin)
	}
	response, _ := f.expect("GET /", 200, "home", fields("origin", "https://other.test")...)
	f.has(response, "access-control-allow-origin", "")
	f.expect("OPTIONS /", 403, "", fields("origin", "https://other.test", "access-control-request-method", "GET")...)
	f.expect("OPTIONS /", 400, "")
}
