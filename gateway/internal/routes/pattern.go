package routes

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/ledgestore/ledge/gateway/internal/hosts"
)

const maxPatternBytes = 1024

// pattern is a route's pattern: [SCHEME://][*]HOST[/PATH[*]].
type pattern struct {
	scheme  string // "" for both
	host    string // what follows any *
	path    string // without any *, and in normal form
	anyHost bool
	anyRest bool
	text    string // the one spelling under which it is kept
}

func parse(text string) (p pattern, _ error) {
	invalid := func(why string) error { return fmt.Errorf("%w %.100q: %s", ErrInvalid, text, why) }
	rest, prefix := text, ""
	if scheme, after, ok := strings.Cut(text, "://"); ok && !strings.Contains(scheme, "/") {
		p.scheme, rest = strings.ToLower(scheme), after
		prefix = p.scheme + "://"
	}
	host, path, _ := strings.Cut(rest, "/")
	p.host, p.anyHost = strings.CutPrefix(hosts.Name(host), "*")
	p.path, p.anyRest = strings.CutSuffix("/"+path, "*")
	name := p.host
	if p.anyHost {
		name = strings.TrimPrefix(name, ".")
	}
	_, hostErr := hosts.ParseDomain(name)
	switch {
	case len(text) > maxPatternBytes:
		return pattern{}, invalid(fmt.Sprintf("a pattern has at most %d bytes", maxPatternBytes))
	case prefix != "" && p.scheme != "http" && p.scheme != "https":
		return pattern{}, invalid("the scheme must be http or https")
	case strings.ContainsAny(rest, "?#"):
		return pattern{}, invalid("a pattern has no query or fragment; end it with * to match any query")
	case strings.Contains(p.host+p.path, "*"):
		return pattern{}, invalid("a * may only start the host or end the path, as in *.example.com/api/*")
	case hostErr != nil || strings.Contains(host, ":"):
		return pattern{}, invalid("the host must be a name such as example.com, in ASCII and without a port")
	case strings.ContainsFunc(path, func(r rune) bool { return r == ' ' || r == unicode.ReplacementChar || !unicode.IsPrint(r) }):
		return pattern{}, invalid("write spaces and unprintable characters as % escapes")
	}
	p.path, p.text = normal(p.path), prefix+hosts.Name(host)+"/"+path
	return p, nil
}

// covers reports whether the pattern's host matches a name.
func (p pattern) covers(name string) bool {
	return name == p.host || p.anyHost && strings.HasSuffix(name, p.host)
}

// matches judges all but the host. The path is in normal form.
func (p pattern) matches(scheme, path string, hasQuery bool) bool {
	if p.scheme != "" && p.scheme != scheme {
		return false
	}
	if p.anyRest {
		return strings.HasPrefix(path, p.path)
	}
	return path == p.path && !hasQuery
}

// compare puts the more specific of two patterns for one host first.
func (p pattern) compare(other pattern) int {
	return cmp.Or(
		cmp.Compare(other.rank(), p.rank()),
		cmp.Compare(len(other.path), len(p.path)),
		cmp.Compare(other.scheme, p.scheme),
	)
}

// rank grows with the depth of the path. As on Cloudflare, a * that stands for
// a whole segment counts against it, so /images* wins over /images/*.
func (p pattern) rank() int {
	depth := strings.Count(p.path, "/")
	switch {
	case !p.anyRest:
		return 2*depth + 1
	case strings.HasSuffix(p.path, "/"):
		return 2 * (depth - 2)
	}
	return 2 * depth
}

// normal gives a path the form in which a script or a site will read it, so
// that no other spelling slips past a route that guards it.
func normal(path string) string {
	if !strings.ContainsAny(path, `%\`) && !strings.Contains(path, "/.") {
		return path
	}
	segments := strings.Split(strings.ReplaceAll(path, `\`, "/"), "/")[1:]
	var kept []string
	for i, segment := range segments {
		if decoded, err := url.PathUnescape(segment); err == nil {
			segment = decoded
		}
		if segment == ".." && len(kept) > 0 {
			kept = kept[:len(kept)-1]
		}
		switch {
		case segment != "." && segment != "..":
			kept = append(kept, segment)
		case i == len(segments)-1:
			kept = append(kept, "")
		}
	}
	return "/" + strings.Join(kept, "/")
}
