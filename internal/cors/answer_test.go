package cors

import (
	"testing"

	"github.com/ledgestore/ledge/internal/web"
)

func TestFirstRuleThatMatchesDecidesAndOnlyANamedOriginGetsCookies(t *testing.T) {
	rules := []Rule{
		{Origins: []string{"https://a*a.org"}, Methods: []string{"GET", "PUT"}},
		{Origins: []string{"*"}, Methods: []string{"GET"}},
	}
	for _, c := range []struct{ method, origin, allowed, cookies string }{
		{"GET", "https://aa.org", "https://aa.org", "true"},
		{"PUT", "https://ABBA.org", "https://ABBA.org", "true"},
		{"PUT", "https://a.org", "", ""},
		{"GET", "https://a.org", "*", ""},
		{"GET", "", "", ""},
	} {
		h := web.Header{{Name: "vary", Value: "Accept-Encoding"}}
		Apply(rules, &web.Request{Method: c.method, Header: web.Header{{Name: "origin", Value: c.origin}}}, &h)
		if h.Get(allowOrigin) != c.allowed || h.Get("access-control-allow-credentials") != c.cookies ||
			h.Get("vary") != "Accept-Encoding, "+varies {
			t.Errorf("%s from %q: got %v", c.method, c.origin, h)
		}
	}
}

func TestScriptsOwnChoiceOfOriginStands(t *testing.T) {
	h := web.Header{{Name: allowOrigin, Value: "https://mine.org"}}
	r := &web.Request{Method: "GET", Header: web.Header{{Name: "origin", Value: "https://other.org"}}}
	if Apply([]Rule{{Origins: []string{"*"}, Methods: []string{"GET"}}}, r, &h); len(h) != 1 || h[0].Value != "https://mine.org" {
		t.Errorf("got %v", h)
	}
}
