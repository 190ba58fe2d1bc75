package routes

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

func TestMostSpecificRouteWinsInAnyOrder(t *testing.T) {
	patterns := []string{
		"*a.test/*", "*.a.test/*", "*.a.test/deep/path", "*.eu.a.test/*", "www.a.test/*", "https://www.a.test/*",
		"b.test/", "b.test/api/*", "b.test/api/v1/*", "b.test/api/v1/me", "b.test/img/*", "b.test/img*", "b.test/img", "b.test/café/*",
	}
	cases := map[string]string{
		"http://a.test/":              "*a.test/*",
		"http://mya.test/x":           "*a.test/*",
		"http://x.a.test/":            "*.a.test/*",
		"http://x.a.test/deep/path":   "*.a.test/deep/path",
		"http://x.y.eu.a.test/":       "*.eu.a.test/*",
		"http://www.a.test/deep/path": "www.a.test/*",
		"http://WWW.A.test.:9000/?q":  "www.a.test/*",
		"https://www.a.test/":         "https://www.a.test/*",
		"http://a.test.evil/":         "",

		"http://b.test/":            "b.test/",
		"http://b.test/?q":          "",
		"http://x.b.test/":          "",
		"http://b.test/api":         "",
		"http://b.test/API/":        "",
		"http://b.test/api/":        "b.test/api/*",
		"http://b.test/api/v1/me":   "b.test/api/v1/me",
		"http://b.test/api/v1/me?q": "b.test/api/v1/*",
		"http://b.test/img":         "b.test/img",
		"http://b.test/img2":        "b.test/img*",
		"http://b.test/img/cat":     "b.test/img*",

		"http://b.test/%61pi%2Fx":       "b.test/api/*",
		"http://b.test/x/%2e./api/.":    "b.test/api/*",
		`http://b.test/../api\x`:        "b.test/api/*",
		"http://b.test/api/..%2f..%2fx": "b.test/api/*",
		"http://b.test/api/../x":        "",
		"http://b.test/caf%C3%A9/%":     "b.test/café/*",
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 10 {
		x := newIndex(0)
		for _, i := range random.Perm(len(patterns)) {
			if err := x.add(kvstore.Entry{Key: patternPrefix + patterns[i], Value: fmt.Appendf(nil, `{"script":%q}`, patterns[i])}); err != nil {
				t.Fatal(err)
			}
		}
		for url, want := range cases {
			var r web.Request
			r.Scheme, r.Host, _ = strings.Cut(url, "://")
			r.Host, r.Path, _ = strings.Cut(r.Host, "/")
			r.Path, r.Query, _ = strings.Cut("/"+r.Path, "?")
			if got := x.match(&r); got != want {
				t.Fatalf("%s went to %q, want %q", url, got, want)
			}
		}
	}
}

func TestPatternsHaveOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"A.test": "a.test/", "HTTPS://*.A.test./Path*": "https://*.a.test/Path*", "a.test/to/http://b/*": "a.test/to/http://b/*",
	} {
		if p, err := parse(text); err != nil || p.text != want {
			t.Errorf("%s is %q (%v), want %q", text, p.text, err, want)
		}
	}
}

func TestBadPatternsSayWhy(t *testing.T) {
	for want, texts := range map[string][]string{
		"must be a name":     {"", "*", "*/*", "/x", ".a.test/", "10.0.0.1/*", "*.0.1/*", "[::1]/*", "a.test:9000/*", "é.test/"},
		"may only start":     {"a.*.test/", "a.test/*.jpg", "a.test*", "**.a.test/"},
		"no query":           {"a.test/?x=*", "a.test/#top"},
		"http or https":      {"ftp://a.test/", "://a.test/"},
		"% escapes":          {"a.test/a b", "a.test/\n", "a.test/\xff"},
		"at most 1024 bytes": {"a.test/" + strings.Repeat("x", 1024)},
	} {
		for _, text := range texts {
			if _, err := parse(text); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("%.40q: got %v, want %q", text, err, want)
			}
		}
	}
}
