// Package adminapi is ledge's own management API as both ends see it: the JSON
// that it speaks, a client, and the record by which a local server is found.
package adminapi

import (
	"context"
	"net/http"
)

// Prefix starts the path of every route.
const Prefix = "/ledge/v1"

// Error is the body of every refusal.
type Error struct {
	Status  int    `json:"status"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// Server says where a server's objects, sites and scripts are.
type Server struct {
	Endpoint string `json:"endpoint"` // the URL for S3 clients
	Domain   string `json:"domain"`
}

// Identity is whose key a request carried.
type Identity struct {
	User      string `json:"user"`
	AccessKey string `json:"access_key"`
	Root      bool   `json:"root"`
	ReadOnly  bool   `json:"read_only,omitempty"`
}

// Server returns the server's addresses.
func (c *Client) Server(ctx context.Context) (Server, error) {
	return call[Server](ctx, c, http.MethodGet, "/server", nil)
}
