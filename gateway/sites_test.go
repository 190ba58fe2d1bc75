package gateway

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

const (
	siteHost = "site.web.example.test"
	website  = `<WebsiteConfiguration><IndexDocument><Suffix>index.html</Suffix></IndexDocument>
		<ErrorDocument><Key>404.html</Key></ErrorDocument></WebsiteConfiguration>`
)

// putSite makes a private bucket with a website configuration and three pages.
func (r *rig) putSite() {
	r.expect(r.signed("PUT", "", "/site", ""), 200, "")
	for path, body := range map[string]string{"?website": website, "/index.html": "home", "/docs/index.html": "docs", "/404.html": "lost"} {
		r.expect(r.signed("PUT", "", "/site"+path, body), 200, "")
	}
}

func (r *rig) expectSite(host string) {
	r.t.Helper()
	r.expect(r.request("GET", host, "/", ""), 200, "home")
	r.expect(r.request("GET", host, "/docs", ""), 302, "/docs/")
	r.expect(r.request("GET", host, "/docs/", ""), 200, "docs")
	r.expect(r.request("GET", host, "/nope", ""), 404, "lost")
	r.expect(r.request("GET", "", "/site?list-type=2", ""), 403, "AccessDenied")
}

func TestWebsiteServesIndexesAndItsErrorPageButNoListing(t *testing.T) {
	r := start(t, testConfig(t))
	r.putSite()
	must(r.admin.SetPublic(t.Context(), "site", true))
	r.expectSite(siteHost)

	must(r.admin.SetSinglePage(t.Context(), "site", true))
	r.expect(r.signed("PUT", "", "/site?website", website), 200, "")
	r.expect(r.request("GET", siteHost, "/nope", ""), 200, "home")
	must(r.admin.SetSinglePage(t.Context(), "site", false))
	r.expectSite(siteHost)
}

func TestASiteIsPublicByPolicyOrByACL(t *testing.T) {
	r := start(t, testConfig(t))
	r.putSite()
	r.expect(r.request("GET", siteHost, "/", ""), 403, "not public")
	const policy = `{"Version":"2012-10-17","Statement":[
		{"Effect":"Allow","Principal":"*","Action":"s3:GetObject","Resource":"arn:aws:s3:::site/*"}]}`
	r.expect(r.signed("PUT", "", "/site?policy", policy), 204, "")
	r.expectSite(siteHost)
	if b := must(r.admin.Buckets(t.Context()))[0]; b.Public || !b.PublicPolicy {
		t.Errorf("listed as %+v", b)
	}
	r.expect(r.signed("DELETE", "", "/site?policy", ""), 204, "")

	for _, key := range []string{"docs/index.html", "404.html"} {
		request := r.request("PUT", "", "/site/"+key+"?acl", "")
		request.Header.Set("X-Amz-Acl", "public-read")
		r.expect(r.sign(request), 200, "")
	}
	r.expect(r.request("GET", siteHost, "/docs", ""), 302, "/docs/")
	r.expect(r.request("GET", siteHost, "/docs/", ""), 200, "docs")
	r.expect(r.request("GET", siteHost, "/", ""), 403, "lost")
}

func TestCustomDomain(t *testing.T) {
	config, ctx, site := testConfig(t), t.Context(), adminapi.Destination{Bucket: "site"}
	r := start(t, config)
	r.putSite()
	must(r.admin.SetPublic(ctx, "site", true))
	for host, status := range map[string]int{
		"example.test": 409, "files.example.test": 409, "a.fn.example.test": 409, "localhost": 409,
		"127.0.0.1": 400, "https://a.test": 400, "a.test:80": 400, "*.a.test": 400,
	} {
		_, err := r.admin.AssignDomain(ctx, host, site)
		refused(t, err, status, host)
	}
	_, err := r.admin.AssignDomain(ctx, "www.a.test", adminapi.Destination{Bucket: "absent"})
	refused(t, err, 404, "absent")

	r.expect(r.request("GET", "www.a.test", "/", ""), 403, "AccessDenied")
	must(r.admin.AssignDomain(ctx, "WWW.A.test.", site))
	r.expectSite("www.a.test")
	r.stop()
	r = start(t, config)
	r.expectSite("www.A.test.:8080")

	must(r.admin.RemoveDomain(ctx, "www.a.test"))
	r.expect(r.request("GET", "www.a.test", "/site/index.html", ""), 200, "home")
	_, err = r.admin.RemoveDomain(ctx, "www.a.test")
	refused(t, err, 404, "www.a.test")
}

func TestADomainDoesNotPassToABucketsNextOwner(t *testing.T) {
	root, ctx := start(t, testConfig(t)), t.Context()
	root.expect(root.signed("PUT", "", "/site", ""), 200, "")
	must(root.admin.AssignDomain(ctx, "a.test", adminapi.Destination{Bucket: "site"}))
	root.expect(root.signed("DELETE", "", "/site", ""), 204, "")
	bob := root.as(adminapi.KeySpec{User: "bob"})
	bob.putSite()
	must(bob.admin.SetPublic(ctx, "site", true))
	root.expect(root.request("GET", "a.test", "/", ""), 404, "no bucket")
}

func TestOnlyATrustedProxyIsBelieved(t *testing.T) {
	forwarded := func(request *http.Request, host string) *http.Request {
		request.Header.Set("X-Forwarded-Host", host)
		request.Header.Set("X-Forwarded-Proto", "https")
		return request
	}
	for network, want := range map[string]string{"127.0.0.0/8": "https://outer.fn.example.test/", "192.0.2.1": "http://inner.fn.example.test/"} {
		config := testConfig(t)
		config.TrustedProxies = []string{network}
		r := start(t, config)
		for _, name := range []string{"inner", "outer"} {
			must(r.admin.Deploy(t.Context(), name, module(t, "return new Response(request.url)")))
		}
		r.expect(forwarded(r.request("GET", "inner.fn.example.test", "/", ""), "outer.fn.example.test"), 200, want)

		request, status := forwarded(r.signed("GET", "s3.test", "/", ""), "s3.test"), 403
		if request.Host = "upstream"; strings.HasPrefix(want, "https") {
			status = 200
		}
		r.expect(request, status, "")
	}
}
