package webapi

import (
	"github.com/dop251/goja"
	"github.com/nlnwa/whatwg-url/url"

	"github.com/ledgestore/ledge/functions/internal/js"
	"github.com/ledgestore/ledge/functions/internal/weburl"
)

// location is the state of a URL.
type location struct {
	url    *url.Url
	params *searchParams // made on demand, then kept in step with url
	object *goja.Object  // of params
}

func (s *Scope) urlClass(name string) *js.Class[location] {
	c := js.NewClass(s.Realm, name, func(call js.Call) *location {
		return &location{url: s.parseURL(s.Text(call, 0), call.Argument(1))}
	})
	part := func(name string, get func(*url.Url) string, set func(*url.Url, string)) {
		c.Property(name, func(l *location) any { return get(l.url) }, func(l *location, value goja.Value) {
			if set(l.url, value.String()); l.params != nil && (name == "search" || name == "href") {
				l.params.list = parseForm(l.url.Query())
			}
		})
	}
	part("href", (*url.Url).String, func(u *url.Url, href string) { *u = *s.parseURL(href, goja.Undefined()) })
	part("protocol", (*url.Url).Protocol, (*url.Url).SetProtocol)
	part("username", (*url.Url).Username, (*url.Url).SetUsername)
	part("password", (*url.Url).Password, (*url.Url).SetPassword)
	part("host", (*url.Url).Host, (*url.Url).SetHost)
	part("hostname", (*url.Url).Hostname, (*url.Url).SetHostname)
	part("port", (*url.Url).Port, (*url.Url).SetPort)
	part("pathname", (*url.Url).Pathname, (*url.Url).SetPathname)
	part("search", (*url.Url).Search, (*url.Url).SetSearch)
	part("hash", (*url.Url).Hash, (*url.Url).SetHash)
	c.Getter("origin", func(l *location) any { return origin(l.url) })
	c.Getter("searchParams", func(l *location) any {
		if l.params == nil {
			l.params = &searchParams{list: parseForm(l.url.Query()), owner: l.url}
			l.object = s.params().Wrap(l.params)
		}
		return l.object
	})
	for _, method := range []string{"toString", "toJSON"} {
		c.Method(method, func(l *location, _ js.Call) goja.Value { return s.ToValue(l.url.String()) })
	}

	c.Static("canParse", func(call js.Call) goja.Value {
		_, err := resolveURL(s.Text(call, 0), call.Argument(1))
		return s.ToValue(err == nil)
	})
	c.Static("parse", func(call js.Call) goja.Value {
		if u, err := resolveURL(s.Text(call, 0), call.Argument(1)); err == nil {
			return c.Wrap(&location{url: u})
		}
		return goja.Null()
	})
	return c
}

func resolveURL(text string, base goja.Value) (*url.Url, error) {
	if goja.IsUndefined(base) {
		return weburl.Parse(text)
	}
	parsed, err := weburl.Parse(base.String())
	if err != nil {
		return nil, err
	}
	return parsed.Parse(text)
}

func (s *Scope) parseURL(text string, base goja.Value) *url.Url {
	u, err := resolveURL(text, base)
	if err != nil {
		panic(s.NewTypeError("Invalid URL: %.200q", text))
	}
	return u
}

func origin(u *url.Url) string {
	switch u.Scheme() {
	case "http", "https", "ws", "wss", "ftp":
		return u.Protocol() + "//" + u.Host()
	case "blob":
		if inner, err := weburl.Parse(u.Pathname()); err == nil && (inner.Scheme() == "http" || inner.Scheme() == "https") {
			return origin(inner)
		}
	}
	return "null"
}
