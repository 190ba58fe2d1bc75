package site

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/storetest"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/internal/website"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shouter hides /secret, fails on /broken, and puts all else in upper case.
type shouter struct{}

func (shouter) Run(ctx context.Context, call invoke.Call) (invoke.Result, error) {
	switch {
	case strings.HasPrefix(call.Request.Path, "/secret/"):
		return invoke.Result{Response: web.NewResponse(404, "text/plain", []byte("hidden"))}, nil
	case call.Request.Path == "/broken":
		return invoke.Result{}, fmt.Errorf("%w: private detail", invoke.ErrFailed)
	}
	answer := must(call.Origin(ctx, call.Request))
	defer answer.Close()
	return invoke.Result{Response: web.NewResponse(answer.Status, "text/html", bytes.ToUpper(must(io.ReadAll(answer.Body))))}, nil
}

type fixture struct {
	*testing.T
	site  *Site
	blobs *blobstore.Store
	meter *usage.Meter
}

func siteConfig() blobstore.BucketConfig {
	return blobstore.BucketConfig{Public: true, Website: &website.Config{IndexDocument: "index.html", ErrorDocument: "404.html"}}
}

func newFixture(t *testing.T, config blobstore.BucketConfig) fixture {
	t.Parallel()
	ctx, stack := t.Context(), storetest.New(t)
	bucket := must(stack.Blobs.CreateBucket(ctx, "site", "root"))
	for key, text := range map[string]string{
		"index.html": "home", "404.html": "lost", "docs/index.html": "docs", "a+ b.txt": "0123456789", "secret/index.html": "secret",
		"/example.com/index.html": "slash", `\example.com/index.html`: "backslash", "a?\r\n/index.html": "odd",
	} {
		must(stack.Blobs.Put(ctx, bucket, key, blobstore.Content{Body: strings.NewReader(text), Size: -1}, blobstore.PutOptions{}))
	}
	must(0, stack.Blobs.Configure(ctx, bucket, func(c *blobstore.BucketConfig) error { *c = config; return nil }))
	meter := usage.New(usage.Config{Meta: stack.Meta, Blobs: stack.Blobs})
	t.Cleanup(func() { meter.Close() })
	p := pipeline.New(pipeline.Config{Blobs: stack.Blobs, Scripts: shouter{}, Meter: meter, Log: slog.New(slog.DiscardHandler)})
	return fixture{t, New(p, stack.Blobs), stack.Blobs, meter}
}

// put stores a page with headers given as names and values.
func (f fixture) put(key, text string, header ...string) {
	options := blobstore.PutOptions{Attributes: blobstore.Attributes{Header: fields(header...)}}
	bucket := must(f.blobs.Bucket(f.Context(), "site"))
	must(f.blobs.Put(f.Context(), bucket, key, blobstore.Content{Body: strings.NewReader(text), Size: -1}, options))
}

func fields(pairs ...string) (h web.Header) {
	for pair := range slices.Chunk(pairs, 2) {
		h.Add(pair[0], pair[1])
	}
	return h
}

// has checks a response's headers, given as names and values.
func (f fixture) has(response *web.Response, want ...string) {
	f.Helper()
	for _, field := range fields(want...) {
		if got := response.Header.Get(field.Name); got != field.Value {
			f.Errorf("%s is %q, want %q", field.Name, got, field.Value)
		}
	}
}

// expect sends "METHOD TARGET" and checks the status, and that the body
// contains want.
func (f fixture) expect(line string, status int, want string, header ...web.Field) (*web.Response, string) {
	f.Helper()
	method, target, _ := strings.Cut(line, " ")
	path, query, _ := strings.Cut(target, "?")
	response := f.site.Serve(f.Context(), &web.Request{Method: method, Scheme: "http", Host: "site.test", Path: path, Query: query, Header: header}, "site")
	defer response.Close()
	var body string
	if response.Body != nil {
		body = string(must(io.ReadAll(response.Body)))
	}
	if response.Status != status || !strings.Contains(body, want) {
		f.Errorf("%.40s: got %d %.200q, want %d %q", line, response.Status, body, status, want)
	}
	return response, body
}

func TestIndexesAndTheErrorPage(t *testing.T) {
	f := newFixture(t, siteConfig())
	f.expect("GET /", 200, "home")
	f.expect("GET /?list-type=2", 200, "home")
	f.expect("GET /docs/", 200, "docs")
	f.expect("GET /a+%20b.txt", 200, "0123456789")
	f.expect("GET /nope", 404, "lost")
	f.expect("GET /nope/", 404, "lost")
	f.expect("GET /docs/../index.html", 404, "lost")
	f.expect("GET /%ff", 404, "lost")
	f.expect("GET /"+strings.Repeat("x", 5000), 404, "lost")
	f.expect("GET /nope", 404, "lost", web.Field{Name: "range", Value: "bytes=0-1"}, web.Field{Name: "if-none-match", Value: "*"})
	f.expect("GET /%zz", 400, "escape")
	f.expect("PUT /index.html", 405, "GET and HEAD")
	for line, status := range map[string]int{"HEAD /": 200, "HEAD /nope": 404} {
		if response, _ := f.expect(line, status, ""); response.Body != nil || response.Length != 4 {
			t.Errorf("%s: %+v", line, response)
		}
	}
}

func TestFolderRedirectsStayOnTheSite(t *testing.T) {
	f := newFixture(t, siteConfig())
	for target, want := range map[string]string{
		"/docs":         "/docs/",
		"/docs?a=1&b=2": "/docs/?a=1&b=2",
		"//example.com": "/%2Fexample.com/",
		`/\example.com`: "/%5Cexample.com/",
		"/a%3F%0D%0A":   "/a%3F%0D%0A/",
	} {
		if response, _ := f.expect("GET "+target, 302, ""); response.Header.Get("location") != want {
			t.Errorf("%s redirects to %q, want %q", target, response.Header.Get("location"), want)
		}
		f.expect("GET "+want, 200, "")
	}
}

func TestRangesAndRevalidation(t *testing.T) {
	f := newFixture(t, siteConfig())
	f.expect("GET /a+%20b.txt", 206, "789", web.Field{Name: "range", Value: "bytes=-3"})
	outside, _ := f.expect("GET /a+%20b.txt", 416, "", web.Field{Name: "range", Value: "bytes=10-"})
	if got := outside.Header.Get("content-range"); got != "bytes */10" {
		t.Errorf("416 has the range %q", got)
	}
	home, _ := f.expect("GET /", 200, "home")
	f.expect("GET /", 304, "", web.Field{Name: "if-none-match", Value: home.Header.Get("etag")})
	f.expect("GET /", 304, "", web.Field{Name: "if-modified-since", Value: home.Header.Get("last-modified")})
}

func TestAPrivateBucketShowsNothing(t *testing.T) {
	config := siteConfig()
	config.Public = false
	f := newFixture(t, config)
	for _, path := range []string{"/", "/index.html", "/docs", "/nope"} {
		f.expect("GET "+path, 403, "not public")
	}
	if got := must(f.meter.Report(t.Context(), usage.Query{})).Counts; got != (usage.Counts{}) {
		t.Errorf("refusals cost %+v", got)
	}
}

func TestWithoutAWebsiteOnlyExactKeysAreServed(t *testing.T) {
	f := newFixture(t, blobstore.BucketConfig{Public: true})
	f.expect("GET /docs/index.html", 200, "docs")
	f.expect("GET /", 404, "no page")
	f.expect("GET /docs", 404, "no page")
	f.expect("GET /%3Cscript%3E", 404, "/&lt;script&gt;")
}

func TestAVisitIsOneRead(t *testing.T) {
	f := newFixture(t, siteConfig())
	f.expect("GET /", 200, "home")
	f.expect("GET /docs", 302, "")
	f.expect("GET /nope", 404, "lost")
	if got := must(f.meter.Report(t.Context(), usage.Query{})).Counts; got != (usage.Counts{ClassB: 3, EgressBytes: 8}) {
		t.Errorf("three visits cost %+v", got)
	}
}

func TestTheScriptRunsOnEveryPage(t *testing.T) {
	config := siteConfig()
	config.Script = &blobstore.Attachment{Name: "shouter"}
	f := newFixture(t, config)
	f.expect("GET /", 200, "HOME")
	f.expect("GET /docs", 302, "")
	f.expect("GET /docs/", 206, "CS", web.Field{Name: "range", Value: "bytes=2-"})
	f.expect("GET /nope", 404, "LOST")
	f.expect("GET /secret/", 404, "hidden")
	f.expect("GET /%73ecret%2Findex.html", 404, "hidden")
	f.expect("GET /secret", 404, "LOST")
	f.expect("GET /docs/../secret/", 400, "segment")
	if _, body := f.expect("GET /broken", 500, "script failed"); strings.Contains(body, "private detail") {
		t.Errorf("a visitor was shown %q", body)
	}
}
