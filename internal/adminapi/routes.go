package adminapi

import (
	"context"
	"net/http"
	"net/url"
)

// Routing is where a script answers. In a change, what is nil stays as it is.
type Routing struct {
	Routes  []string `json:"routes,omitzero"`   // patterns
	Domains []string `json:"domains,omitzero"`  // custom ones
	OwnHost *bool    `json:"own_host,omitzero"` // SCRIPT.fn.DOMAIN, which wrangler calls workers_dev
}

// Route sends the requests that match a pattern to a script. One with no script
// exempts them from less specific routes.
type Route struct {
	Pattern string `json:"pattern"`
	Script  string `json:"script,omitempty"`
}

// Routes returns every route, by pattern.
func (c *Client) Routes(ctx context.Context) ([]Route, error) {
	return call[[]Route](ctx, c, http.MethodGet, "/routes", nil)
}

// AddRoute adds a route, in place of any with the same pattern.
func (c *Client) AddRoute(ctx context.Context, r Route) (Route, error) {
	return call[Route](ctx, c, http.MethodPost, "/routes", r)
}

// RemoveRoute removes a route, and returns what it was.
func (c *Client) RemoveRoute(ctx context.Context, pattern string) (Route, error) {
	return call[Route](ctx, c, http.MethodDelete, "/routes?pattern="+url.QueryEscape(pattern), nil)
}
