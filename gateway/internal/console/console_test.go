package console_test

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/gateway/internal/console"
	"github.com/ledgestore/ledge/gateway/internal/edge"
	"github.com/ledgestore/ledge/internal/web"
)

// rest stands for the admin port's other handlers.
type rest struct{}

func (rest) Begin(context.Context, *web.Request) (edge.Exchange, *web.Response) {
	return nil, &web.Response{Status: http.StatusTeapot}
}

func (rest) Refuse(status int, _, message string) *web.Response {
	return web.NewResponse(status, "text/plain", []byte(message))
}

func ask(t *testing.T, h edge.Handler, method, path string, header ...web.Field) (*web.Response, string) {
	t.Helper()
	_, response := h.Begin(t.Context(), &web.Request{Method: method, Path: path, Header: header})
	if response.Body == nil {
		return response, ""
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response, string(body)
}

func TestEveryFileOfThePageCompilesAndIsServedUnderThePolicy(t *testing.T) {
	h := console.New(rest{})
	_, page := ask(t, h, http.MethodGet, "/")
	paths := []string{"/"}
	for _, reference := range regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		paths = append(paths, reference[1])
	}
	if len(paths) != 4 {
		t.Fatalf("the page and its files are %q, want an icon, a style sheet and a script", paths)
	}
	for _, path := range paths {
		response, body := ask(t, h, http.MethodGet, path)
		if response.Status != http.StatusOK || body == "" {
			t.Fatalf("%s: %d %s", path, response.Status, body)
		}
		policy := response.Header.Get("content-security-policy")
		for _, want := range []string{"default-src 'none'", "script-src 'self';", "frame-ancestors 'none'", "require-trusted-types-for"} {
			if !strings.Contains(policy, want) || strings.Contains(policy, "unsafe") {
				t.Errorf("%s: policy %q, want %s and nothing unsafe", path, policy, want)
			}
		}
		for etag, want := range map[string]int{response.Header.Get("etag"): http.StatusNotModified, `"older"`: http.StatusOK} {
			if again, _ := ask(t, h, http.MethodGet, path, web.Field{Name: "if-none-match", Value: etag}); again.Status != want {
				t.Errorf("%s unless %s: status %d, want %d", path, etag, again.Status, want)
			}
		}
	}
}

func TestOtherRequestsArePassedOn(t *testing.T) {
	h := console.New(rest{})
	for _, c := range []struct{ method, path, authorization string }{
		{http.MethodGet, "/healthz", ""},
		{http.MethodGet, "/console/main.ts", ""},
		{http.MethodGet, "/console/../app/index.html", ""},
		{http.MethodPut, "/", ""},
		{http.MethodGet, "/", "AWS4-HMAC-SHA256 Credential=ListBuckets"},
	} {
		if response, _ := ask(t, h, c.method, c.path, web.Field{Name: "authorization", Value: c.authorization}); response.Status != http.StatusTeapot {
			t.Errorf("%v: the console answered %d", c, response.Status)
		}
	}
}
