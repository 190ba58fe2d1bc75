package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
)

// maxBodyBytes bounds every request body but a deploy's.
const maxBodyBytes = 64 << 10

// handler returns a *web.Response to be sent as it is, or a result to be sent as JSON.
type handler = func(ctx context.Context, c call) (any, error)

// route is one operation.
type route struct {
	method   string
	path     string // after the prefix; a * stands for one name
	audience audience
	serve    handler
}

// call is a request that matched a route.
type call struct {
	*web.Request
	caller access.Caller
	names  []string // what stood for each *, decoded
	query  url.Values
}

// find returns the route of a request, or a refusal.
func (a *API) find(method, path string) (route, []string, *web.Response) {
	var allowed []string
	for _, r := range a.routes {
		names, ok := match(r.path, path)
		if ok && r.method == method {
			return r, names, nil
		}
		if ok {
			allowed = append(allowed, r.method)
		}
	}
	if allowed == nil {
		return route{}, nil, errorResponse(refuse(http.StatusNotFound, "the admin API has no such route"))
	}
	methods := strings.Join(allowed, ", ")
	refusal := errorResponse(refuse(http.StatusMethodNotAllowed, "this route takes %s, not %s", methods, method))
	refusal.Header.Add("allow", methods)
	return route{}, nil, refusal
}

func match(pattern, path string) (names []string, ok bool) {
	want := strings.Split(pattern, "/")
	got := strings.SplitN(path, "/", len(want)+1)
	if len(got) != len(want) {
		return nil, false
	}
	for i, segment := range got {
		name, err := url.PathUnescape(segment)
		switch {
		case err != nil:
			return nil, false
		case want[i] == "*" && name != "":
			names = append(names, name)
		case want[i] != name:
			return nil, false
		}
	}
	return names, true
}

// decode reads a body of at most limit bytes into v. An unknown field is an
// error, since a misspelt setting would otherwise be silently left out.
func (c call) decode(v any, limit int64) error {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the request body is over the limit of %d bytes", limit)
	if c.Length > limit {
		return tooLarge
	}
	if c.Body == nil {
		return refuse(http.StatusBadRequest, "the request needs a JSON body")
	}
	body, err := io.ReadAll(io.LimitReader(c.Body, limit+1))
	if err != nil {
		return refuse(http.StatusBadRequest, "read the request body: %v", err)
	}
	if int64(len(body)) > limit {
		return tooLarge
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return refuse(http.StatusBadRequest, "the request body is not the JSON expected: %.200v", err)
	}
	if decoder.InputOffset() < int64(len(body)) {
		return refuse(http.StatusBadRequest, "the request body goes on after its JSON")
	}
	return nil
}
