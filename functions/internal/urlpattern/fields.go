package urlpattern

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nlnwa/whatwg-url/url"

	"github.com/ledgestore/ledge/functions/internal/weburl"
)

// The components of a URL, in their order.
const (
	protocol = iota
	username
	password
	hostname
	port
	pathname
	search
	hash
	components
)

func componentName(c int) string {
	return [...]string{"protocol", "username", "password", "hostname", "port", "pathname", "search", "hash"}[c]
}

// fields is a URLPatternInit. What was not given is nil.
type fields struct {
	of      [components]*string
	baseURL *string
}

func (f *fields) text(c int) string {
	if f.of[c] == nil {
		return ""
	}
	return *f.of[c]
}

func split(u *url.Url) [components]string {
	return [...]string{u.Scheme(), u.Username(), u.Password(), u.Hostname(), u.Port(), u.Pathname(), u.Query(), u.Fragment()}
}

// syntaxOf returns the rules for a component. special is whether the scheme is one such as http.
func syntaxOf(c int, special bool) syntax {
	switch c {
	case protocol:
		return syntax{encode: canonicalProtocol}
	case username, password:
		return syntax{encode: canonicalUserInfo}
	case hostname:
		return syntax{delimiter: ".", encode: canonicalHostname}
	case port:
		return syntax{encode: canonicalPort}
	case search:
		return syntax{encode: canonicalSearch}
	case hash:
		return syntax{encode: canonicalHash}
	}
	if special {
		return syntax{delimiter: "/", prefix: "/", encode: canonicalPath}
	}
	return syntax{encode: canonicalOpaquePath}
}

// resolve drops the separators that a component may be given with, and takes
// from the base URL whatever comes before the first component given.
func (f fields) resolve(isPattern bool) (fields, error) {
	trim := func(c int, cut func(string, string) string, separator string) {
		if f.of[c] != nil {
			f.of[c] = new(cut(*f.of[c], separator))
		}
	}
	trim(protocol, strings.TrimSuffix, ":")
	trim(search, strings.TrimPrefix, "?")
	trim(hash, strings.TrimPrefix, "#")
	if f.baseURL == nil {
		return f, nil
	}
	baseURL, err := weburl.Parse(*f.baseURL)
	if err != nil {
		return f, fmt.Errorf("the base URL %.200q is invalid", *f.baseURL)
	}
	base := split(baseURL)
	if isPattern {
		for c := range base {
			base[c] = escapePattern(base[c])
		}
	}
	if path := f.of[pathname]; path != nil && strings.HasPrefix(base[pathname], "/") && !isAbsolute(*path, isPattern) {
		f.of[pathname] = new(base[pathname][:strings.LastIndexByte(base[pathname], '/')+1] + *path)
	}
	inherit := func(order ...int) {
		given := slices.IndexFunc(order, func(c int) bool { return f.of[c] != nil && f.of[c] != &base[c] })
		for i, c := range order {
			if given < 0 || i < given {
				f.of[c] = &base[c]
			}
		}
	}
	inherit(protocol, hostname, port, pathname, search, hash)
	if !isPattern {
		inherit(protocol, hostname, port, username, password)
	}
	return f, nil
}

func isAbsolute(path string, isPattern bool) bool {
	return strings.HasPrefix(path, "/") || isPattern && (strings.HasPrefix(path, `\/`) || strings.HasPrefix(path, "{/"))
}

// asURL returns the components of the URL that f describes.
func (f fields) asURL() (values [components]string, err error) {
	if f, err = f.resolve(false); err != nil {
		return values, err
	}
	ports := defaultPorts()
	for c := range values {
		if text := f.text(c); text != "" {
			_, special := ports[values[protocol]]
			if values[c], err = syntaxOf(c, special || values[protocol] == "").encode(text); err != nil {
				return values, err
			}
		}
	}
	if values[port] == ports[values[protocol]] {
		values[port] = ""
	}
	return values, nil
}
