package proxy

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/web"
)

func TestRestore(t *testing.T) {
	trusted, err := Parse([]string{"10.0.0.0/8", "::ffff:192.0.2.1", "fd00::/8"})
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ hops, proto, host, want string }{
		{"", "", "", "10.0.0.1 http://inner true"},
		{"203.0.113.9", "HTTPS", "s3.test:8443", "203.0.113.9 https://s3.test:8443 true"},
		{"203.0.113.9", "http", "", "203.0.113.9 http://inner false"},
		{"127.0.0.1", "http", "", "127.0.0.1 http://inner true"},
		{"127.0.0.1, 203.0.113.9", "https, http", "made.up, s3.test", "203.0.113.9 http://s3.test false"},
		{"203.0.113.9:5000, 192.0.2.1, fd00::1", "", "", "203.0.113.9 http://inner true"},
		{"[2001:db8::1]:5000", "gopher", "a/b", "2001:db8::1 http://inner true"},
		{"203.0.113.9, unknown", "", "", "invalid IP http://inner true"},
	} {
		r := &web.Request{Scheme: "http", Host: "inner", Client: netip.MustParseAddr("10.0.0.1")}
		r.Header.Add("x-forwarded-for", tc.hops)
		r.Header.Add("x-forwarded-proto", tc.proto)
		r.Header.Add("x-forwarded-host", tc.host)
		r.Header.Add("forwarded", "for=192.0.2.7;proto=https;host=made.up") // which proxies pass on as it came
		trusted.Restore(r)
		if got := fmt.Sprintf("%v %s %t", r.Client, r.URL(), r.Confidential); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for _, text := range []string{"proxy.test", "10.0.0.0/33", "10.0.0.1:80", ""} {
		if _, err := Parse([]string{text}); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
