package assets

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/internal/web"
)

// Intercept answers a request that is for the files, and returns nil for one
// that is for the script behind them. With navigations, a browser that asks
// for a page gets not_found_handling in place of the script.
func (s *Site) Intercept(ctx context.Context, r *web.Request, navigations bool) (*web.Response, error) {
	// Another spelling of a path must not slip a file past the script that guards it.
	paths := []string{r.Path, decodePath(r.Path)}
	if slices.ContainsFunc(s.toFiles, func(g glob) bool { return g.matches(paths[0]) && g.matches(paths[1]) }) {
		return s.Serve(ctx, r)
	}
	if slices.ContainsFunc(s.toScript, func(g glob) bool { return slices.ContainsFunc(paths, g.matches) }) {
		return nil, nil
	}
	return s.answer(ctx, r, len(s.toScript) > 0 || navigations && r.Header.Get("sec-fetch-mode") == "navigate", false)
}

// Serve answers any request.
func (s *Site) Serve(ctx context.Context, r *web.Request) (*web.Response, error) {
	return s.answer(ctx, r, true, true)
}

func (s *Site) answer(ctx context.Context, r *web.Request, fallBack, final bool) (*web.Response, error) {
	response, err := s.find(ctx, r, fallBack)
	if response == nil && err == nil && final {
		response = &web.Response{Status: http.StatusNotFound}
	}
	if response != nil && len(s.headers) > 0 {
		s.decorate(&response.Header, strings.ToLower((&url.URL{Host: r.Host}).Hostname()), r.Path)
	}
	return response, err
}

func (s *Site) find(ctx context.Context, r *web.Request, fallBack bool) (*web.Response, error) {
	sent := r.Path
	to, status := s.redirects.find(sent)
	if status == http.StatusOK {
		sent = to[:strings.IndexAny(to+"?", "?#")]
	} else if status != 0 {
		return moved(status, to, r), nil
	}
	path := decodePath(sent)
	t := s.resolve(path, true)
	if t == (target{}) && fallBack {
		t = s.fallback(path)
	}
	switch {
	case t == target{} && status == 0:
		return nil, nil
	case t == target{}:
		return &web.Response{Status: http.StatusNotFound}, nil
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		return &web.Response{Status: http.StatusMethodNotAllowed, Header: web.Header{{Name: "allow", Value: "GET, HEAD"}}}, nil
	case t.movedTo != "":
		return moved(http.StatusTemporaryRedirect, encodePath(t.movedTo), r), nil
	case encodePath(path) != sent:
		return moved(http.StatusTemporaryRedirect, encodePath(path), r), nil
	}
	return s.send(ctx, r, t)
}

func moved(status int, to string, r *web.Request) *web.Response {
	return &web.Response{Status: status, Header: web.Header{{Name: "location", Value: withQuery(to, r.Query)}}}
}
