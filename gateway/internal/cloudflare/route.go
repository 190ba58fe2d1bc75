package cloudflare

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
)

// inAccount starts the path of everything that an account holds. Any id will
// do there, so that configs written for Cloudflare work: the key says who calls.
const inAccount = "/accounts/-"

// route is one operation.
type route struct {
	method string

	// path follows the prefix. A * stands for one name, a - for one that is
	// ignored, and a final ** for the rest of the path.
	path string

	// serve returns a *web.Response to be sent as it is, a page, or any other
	// result for the envelope.
	serve func(ctx context.Context, c call) (any, error)
}

// call is a request that matched a route.
type call struct {
	*web.Request
	caller access.Caller
	names  []string // what stood for each * and **, decoded
	query  url.Values
}

// find returns the route of a request, or else the methods that its path takes.
func find(routes []route, method, path string) (_ route, names, allowed []string) {
	for _, r := range routes {
		names, ok := match(r.path, path)
		if ok && r.method == method {
			return r, names, nil
		}
		if ok {
			allowed = append(allowed, r.method)
		}
	}
	return route{}, nil, allowed
}

// findFor returns the route of a caller's request if there is one, and any refusal.
func (a *API) findFor(caller access.Caller, method, path string) (route, []string, *web.Response) {
	found, names, allowed := find(a.routes, method, path)
	if found.serve == nil && allowed == nil {
		found, names, allowed = find(a.rootRoutes, method, path)
		if found.serve != nil && !caller.Root {
			return found, nil, refuse(http.StatusForbidden, codeAuthentication, "only the root key may manage scripts and their connections").response()
		}
	}
	if found.serve != nil {
		return found, names, nil
	}
	if allowed == nil {
		return route{}, nil, refuse(http.StatusNotFound, codeNoRoute, "ledge does not serve this part of Cloudflare's API").response()
	}
	methods := strings.Join(allowed, ", ")
	refusal := refuse(http.StatusMethodNotAllowed, codeMethod, "this route takes %s, not %s", methods, method).response()
	refusal.Header.Add("allow", methods)
	return route{}, nil, refusal
}

func match(pattern, path string) (names []string, ok bool) {
	for more := true; more; {
		if pattern == "**" {
			return append(names, unescape(path)), true
		}
		var want, got string
		var longer bool
		want, pattern, more = strings.Cut(pattern, "/")
		got, path, longer = strings.Cut(path, "/")
		switch {
		case more != longer:
			return nil, false
		case want == "*":
			names = append(names, unescape(got))
		case want != "-" && want != got:
			return nil, false
		}
	}
	return names, true
}

// unescape keeps a % that starts no escape, which is how wrangler sends one in
// an object's key.
func unescape(text string) string {
	if whole, err := url.PathUnescape(text); err == nil {
		return whole
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+3 <= len(text) {
			if b, err := url.PathUnescape(text[i : i+3]); err == nil {
				out.WriteString(b)
				i += 2
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
