package adminapi

import (
	"context"
	"net/http"
	"net/url"
)

// The states of a node.
const (
	Up       = "up"
	Draining = "draining"
	Drained  = "drained" // it holds nothing, and can be stopped
	Down     = "down"
)

// Node is one member of a cluster.
type Node struct {
	ID       string `json:"id"`
	Address  string `json:"address"` // at which the others reach it
	Colo     string `json:"colo,omitempty"`
	Edge     bool   `json:"edge"`
	State    string `json:"state"`
	Draining bool   `json:"draining"` // whether up or not
	Self     bool   `json:"self"`     // it gave this answer

	Drives     int   `json:"drives"`
	ShardBytes int64 `json:"shard_bytes"`
}

// Nodes returns every node of a cluster, and none for a single machine.
func (c *Client) Nodes(ctx context.Context) ([]Node, error) {
	return call[[]Node](ctx, c, http.MethodGet, "/nodes", nil)
}

// DrainNode starts to empty the node with an id or address, or tries again to.
func (c *Client) DrainNode(ctx context.Context, name string) (Node, error) {
	return call[Node](ctx, c, http.MethodPost, "/nodes/"+url.PathEscape(name)+"/drain", nil)
}

// ForgetNode removes a node that is down and has no drives, and returns it.
func (c *Client) ForgetNode(ctx context.Context, name string) (Node, error) {
	return call[Node](ctx, c, http.MethodDelete, "/nodes/"+url.PathEscape(name), nil)
}
