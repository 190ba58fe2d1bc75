package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

const (
	examples = "../docs/examples/"
	bearer   = "Bearer sesame"
)

func putTyped(t *testing.T, s *ledgetest.Server, b ledgetest.Bucket, key, contentType string, content []byte) error {
	_, err := s.S3.PutObject(t.Context(), &s3.PutObjectInput{Bucket: b.Name, Key: &key, ContentType: &contentType, Body: bytes.NewReader(content)})
	return err
}

func setToken(s *ledgetest.Server, script string) {
	s.Shell(".", fmt.Sprintf("printf sesame | %q script secret put %s TOKEN", ledgetest.Binary(), script))
}

func expectStatus(t *testing.T, err error, status int) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), fmt.Sprint("StatusCode: ", status)) {
		t.Errorf("got %v, want a %d", err, status)
	}
}

func TestTheExampleScripts(t *testing.T) {
	s := ledgetest.New(t, "http", func(s *ledgetest.Server) {
		s.AddFlags("--allow-net", "127.0.0.1/32", "--trusted-proxy", "127.0.0.1", "--country-header", "X-Country")
	})
	for _, try := range []func(*testing.T, *ledgetest.Server){tryPrivateBucket, tryUploadGuard, tryRewriteHTML, tryRedirects, tryEdgeGateway} {
		try(t, s)
	}
}

func tryPrivateBucket(t *testing.T, s *ledgetest.Server) {
	b, url := s.NewBucket("reports"), s.At("localhost", "/reports/2026.pdf")
	s.Run("deploy", examples+"private-bucket.ts", "--bucket", "reports", "--anonymous")
	must(t, b.Put("2026.pdf", []byte("figures")))
	s.Expect(url, http.StatusUnauthorized, "token", "Authorization", "Bearer undefined")

	setToken(s, "private-bucket")
	s.Expect(url, http.StatusUnauthorized, "token")
	s.Expect(url, http.StatusUnauthorized, "token", "Authorization", bearer+"s")
	s.Expect(url, http.StatusOK, "figures", "Authorization", bearer)
	s.Expect(url, http.StatusPartialContent, "res", "Authorization", bearer, "Range", "bytes=4-")
	s.Expect(url+"x", http.StatusNotFound, "No such object", "Authorization", bearer)
	s.Expect(s.At("localhost", "/reports/"), http.StatusForbidden, "only reads", "Authorization", bearer)
	if reply := s.Fetch(http.MethodDelete, url, "", "Authorization", bearer); reply.Status != http.StatusForbidden {
		t.Errorf("a DELETE with the token: got %+v", reply)
	}
	b.ExpectExactly(map[string][]byte{"2026.pdf": []byte("figures")})
}

func tryUploadGuard(t *testing.T, s *ledgetest.Server) {
	b, small, large := s.NewBucket("photos"), []byte("pixels"), make([]byte, 10<<20+1)
	s.Run("deploy", examples+"upload-guard.js", "--bucket", "photos")
	must(t, putTyped(t, s, b, "keep/a.png", "image/png", small))
	must(t, putTyped(t, s, b, "b.png", "image/png", small))
	expectStatus(t, putTyped(t, s, b, "page.html", "text/html", small), http.StatusUnsupportedMediaType)
	expectStatus(t, putTyped(t, s, b, "large.png", "image/png", large), http.StatusRequestEntityTooLarge)
	expectStatus(t, b.Delete("keep/a.png"), http.StatusForbidden)
	must(t, b.Delete("b.png"))
	for want, content := range map[int][]byte{http.StatusNoContent: small, http.StatusRequestEntityTooLarge: large} {
		if reply := b.PostForm("form.png", "image/png", content); reply.Status != want {
			t.Errorf("a form of %d bytes: got %+v, want a %d", len(content), reply, want)
		}
	}
	b.ExpectExactly(map[string][]byte{"keep/a.png": small, "form.png": small})
}

func tryRewriteHTML(t *testing.T, s *ledgetest.Server) {
	b, page := s.NewBucket("pages"), []byte(`<body><img src="a"><img loading="eager"></body>`)
	s.Run("bucket", "public", "pages")
	s.Run("deploy", examples+"rewrite-html.js", "--bucket", "pages")
	must(t, putTyped(t, s, b, "a.html", "text/html", page))
	must(t, putTyped(t, s, b, "a.txt", "text/plain", page))
	s.Expect(s.At("pages.web.localhost", "/a.html"), http.StatusOK,
		`<body><p class="banner">We have moved to our own servers.</p><img src="a" loading="lazy"><img loading="eager"></body>`)
	s.Expect(s.At("pages.web.localhost", "/a.txt"), http.StatusOK, string(page))
	b.ExpectExactly(map[string][]byte{"a.html": page, "a.txt": page})
}

func tryRedirects(t *testing.T, s *ledgetest.Server) {
	const host = "moved.web.localhost"
	b := s.NewBucket("moved")
	s.Run("bucket", "public", "moved")
	s.Run("deploy", examples+"redirects", "--bucket", "moved")
	must(t, b.Put("manual", []byte("old")))
	s.Expect(s.At(host, "/manual"), http.StatusOK, "old")

	s.Run("kv", "put", "redirects", "/manual", "/docs/")
	if got := s.Expect(s.At(host, "/manual?page=2"), http.StatusMovedPermanently, "").Header.Get("Location"); got != s.At(host, "/docs/?page=2") {
		t.Errorf("redirected to %q", got)
	}
	s.Expect(s.At(host, "/"+strings.Repeat("long", 200)), http.StatusNotFound, "")
	b.ExpectExactly(map[string][]byte{"manual": []byte("old")})
}

func tryEdgeGateway(t *testing.T, s *ledgetest.Server) {
	heard := make(chan struct{})
	origin := func(name string) *httptest.Server {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintln(w, name, r.Method, r.RequestURI, r.Header["X-Client-Country"], r.Header["Authorization"], string(body))
			if r.URL.Path == "/events" && http.NewResponseController(w).Flush() == nil {
				select {
				case <-heard:
					fmt.Fprint(w, "the end")
				case <-r.Context().Done():
				}
			}
		}))
		t.Cleanup(server.Close)
		return server
	}
	at := func(path string) string { return s.At("edge-gateway.fn.localhost", path) }
	s.Run("deploy", examples+"edge-gateway")
	setToken(s, "edge-gateway")
	s.Expect(at("/"), http.StatusUnauthorized, "token")
	s.Expect(at("/"), http.StatusServiceUnavailable, "No origin serves FR", "Authorization", bearer, "X-Country", "FR")

	s.Run("kv", "put", "origins", "default", origin("us").URL)
	s.Run("kv", "put", "origins", "DE", origin("eu").URL)
	s.Expect(at("/orders?page=2"), http.StatusOK, "us GET /orders?page=2 [FR] []", "Authorization", bearer, "X-Country", "FR")
	if reply := s.Fetch(http.MethodPost, at("/orders"), "one", "Authorization", bearer, "X-Country", "DE"); reply.Body != "eu POST /orders [DE] [] one\n" {
		t.Errorf("got %+v", reply)
	}

	// The origin ends its answer only once the client has had the first line.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, at("/events"), nil)
	must(t, err)
	request.Header.Set("Authorization", bearer)
	response, err := s.HTTP.Do(request)
	must(t, err)
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	_, err = lines.ReadString('\n')
	must(t, err)
	close(heard)
	if rest, err := io.ReadAll(lines); string(rest) != "the end" || err != nil {
		t.Errorf("the stream went on with %q, %v", rest, err)
	}
}
