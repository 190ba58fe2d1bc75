package hosts

import (
	"crypto/x509"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Address is a listener as its clients see it.
type Address struct {
	Bound       netip.AddrPort
	Domain      Domain
	Certificate *x509.Certificate // nil for plain HTTP
}

// Direct returns the URL of the listener by its IP address, which works on this
// machine whatever names mean.
func (a Address) Direct() string { return a.url(a.ip()) }

// Endpoint returns a URL for clients on this machine. Under TLS it prefers a
// name that the certificate has, since clients check.
func (a Address) Endpoint() string {
	if a.Certificate != nil {
		for _, name := range append([]string{a.ip(), string(a.Domain), "localhost"}, a.Certificate.DNSNames...) {
			if a.fits(name) {
				return a.url(name)
			}
		}
	}
	return a.Direct()
}

// EndpointFrom returns a URL for a client that reached this machine as host.
func (a Address) EndpointFrom(host string) string {
	if name := withoutPort(host); a.Bound.Addr().IsUnspecified() && a.fits(name) {
		return a.url(name)
	}
	return a.Endpoint()
}

// SiteURL returns the address of a bucket as a site.
func (a Address) SiteURL(bucket string) string {
	return a.url(bucket+siteLabel+"."+string(a.Domain)) + "/"
}

// ScriptURL returns a script's own address.
func (a Address) ScriptURL(script string) string {
	return a.url(script+scriptLabel+"."+string(a.Domain)) + "/"
}

// CustomURL returns the address of a site under a name of its own.
func (a Address) CustomURL(name string) string { return a.url(name) + "/" }

// Reserves reports whether a site under a name would take it from S3, from a
// bucket or from a script, for a client that reached this machine as host.
func (a Address) Reserves(name, host string) bool {
	return a.Domain.Covers(name) || slices.Contains(a.Names(host), name)
}

// Names returns the names that are known to serve path-style S3, for a client
// that reached this machine as host.
func (a Address) Names(host string) []string {
	_, endpoint, _ := strings.Cut(a.Endpoint(), "://")
	return []string{string(a.Domain), "localhost", Name(host), Name(endpoint)}
}

// fits reports whether path-style S3 works under a name.
func (a Address) fits(name string) bool {
	if _, under := a.Domain.Route(name); under != "" || name == "" || strings.Contains(name, "*") {
		return false
	}
	return a.Certificate == nil || a.Certificate.VerifyHostname(name) == nil
}

func (a Address) ip() string {
	switch ip := a.Bound.Addr().Unmap(); {
	case ip.IsUnspecified():
		return "127.0.0.1"
	case ip.Is6():
		return "[" + strings.Replace(ip.String(), "%", "%25", 1) + "]"
	default:
		return ip.String()
	}
}

func (a Address) url(host string) string {
	scheme, usual := "http://", uint16(80)
	if a.Certificate != nil {
		scheme, usual = "https://", 443
	}
	if a.Bound.Port() == usual {
		return scheme + host
	}
	return scheme + host + ":" + strconv.Itoa(int(a.Bound.Port()))
}
