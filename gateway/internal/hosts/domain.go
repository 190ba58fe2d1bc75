// Package hosts knows which host name stands for what: it routes a request's
// Host, and spells the addresses that users are told.
package hosts

import (
	"fmt"
	"strings"
)

const (
	siteLabel   = ".web"
	scriptLabel = ".fn"

	maxDomainBytes = 253
)

// Kind is what a host serves.
type Kind int

// The kinds of host.
const (
	S3     Kind = iota // named for a bucket, or unnamed if the path has the bucket
	Site               // named for a bucket
	Script             // named for a script
)

// Domain is the name that buckets and scripts are under, in lower case.
type Domain string

// ParseDomain checks a domain. Since its last label is never a number, no IP
// address is under it.
func ParseDomain(name string) (Domain, error) {
	domain := strings.ToLower(strings.TrimSuffix(name, "."))
	last := domain[strings.LastIndexByte(domain, '.')+1:]
	valid := len(domain) <= maxDomainBytes && strings.Trim(last, "0123456789") != ""
	for label := range strings.SplitSeq(domain, ".") {
		valid = valid && label != "" && strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
	}
	if !valid {
		return "", fmt.Errorf("the domain %.260q must be a host name such as example.com, not a URL or an IP address, and without a port", name)
	}
	return Domain(domain), nil
}

// Route says what a Host header asks for.
func (d Domain) Route(host string) (kind Kind, name string) {
	name, under := strings.CutSuffix(Name(host), string(d))
	name, dotted := strings.CutSuffix(name, ".")
	if !under || !dotted {
		return S3, ""
	}
	if bucket, ok := strings.CutSuffix(name, siteLabel); ok {
		return Site, bucket
	}
	if script, ok := strings.CutSuffix(name, scriptLabel); ok {
		return Script, script
	}
	return S3, name
}

// Covers reports whether a name is the domain, or under it.
func (d Domain) Covers(name string) bool {
	rest, ok := strings.CutSuffix(name, string(d))
	return ok && (rest == "" || strings.HasSuffix(rest, "."))
}

// Name returns the name in a Host header, as names are compared.
func Name(host string) string { return strings.ToLower(strings.TrimSuffix(withoutPort(host), ".")) }

// withoutPort keeps the brackets of an IPv6 address.
func withoutPort(host string) string {
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		return host[:colon]
	}
	return host
}
