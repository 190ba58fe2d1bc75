package hosts

import (
	"crypto/x509"
	"net"
	"net/netip"
	"testing"
)

func TestRoute(t *testing.T) {
	for _, tc := range []struct {
		host string
		kind Kind
		name string
	}{
		{"example.com", S3, ""},
		{"Example.COM.:9000", S3, ""},
		{"", S3, ""},
		{"127.0.0.1:9000", S3, ""},
		{"[::1]:9000", S3, ""},
		{"[::1]", S3, ""},
		{"notexample.com", S3, ""},
		{"a.web.example.com.other.org", S3, ""},
		{"photos.example.com", S3, "photos"},
		{"My.Dotted.Name.example.com.:80", S3, "my.dotted.name"},
		{"web.example.com", S3, "web"},
		{"cobweb.example.com", S3, "cobweb"},
		{"a.web.b.example.com", S3, "a.web.b"},
		{"www.a.org.WEB.example.com:9000", Site, "www.a.org"},
		{"web.web.example.com", Site, "web"},
		{"api.fn.example.com.", Script, "api"},
	} {
		if kind, name := Domain("example.com").Route(tc.host); kind != tc.kind || name != tc.name {
			t.Errorf("%q: got kind %d, name %q", tc.host, kind, name)
		}
	}
}

func TestParseDomain(t *testing.T) {
	if domain, err := ParseDomain("S3.Example.com."); domain != "s3.example.com" || err != nil {
		t.Errorf("got %q, error %v", domain, err)
	}
	for _, name := range []string{"", ".", "a..b", ".a", "10.0.0.1", "1", "::1", "a.com:80", "http://a.com", "*.a.com", "a b"} {
		if _, err := ParseDomain(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestEndpoint(t *testing.T) {
	named := func(names ...string) *x509.Certificate { return &x509.Certificate{DNSNames: names} }
	for _, tc := range []struct {
		bound       string
		certificate *x509.Certificate
		from, want  string
	}{
		{"127.0.0.1:9000", nil, "other:9001", "http://127.0.0.1:9000"},
		{"[::1]:80", nil, "", "http://[::1]"},
		{"[::]:9000", nil, "", "http://127.0.0.1:9000"},
		{"[::]:9000", nil, "other:9001", "http://other:9000"},
		{"[::]:9000", nil, "admin.example.com:9001", "http://127.0.0.1:9000"},
		{"[::]:443", named("*.example.com", "example.com"), "127.0.0.1:9001", "https://example.com"},
		{"127.0.0.1:1", named("localhost"), "", "https://localhost:1"},
		{"127.0.0.1:1", named("*.other.org", "s3.other.org"), "", "https://s3.other.org:1"},
		{"127.0.0.1:1", &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}}, "", "https://127.0.0.1:1"},
	} {
		a := Address{Bound: netip.MustParseAddrPort(tc.bound), Domain: "example.com", Certificate: tc.certificate}
		if got := a.EndpointFrom(tc.from); got != tc.want {
			t.Errorf("%s from %q: got %s, want %s", tc.bound, tc.from, got, tc.want)
		}
	}
}
