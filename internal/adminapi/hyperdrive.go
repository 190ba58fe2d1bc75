package adminapi

import (
	"context"
	"net/http"
	"net/url"

	"github.com/ledgestore/ledge/internal/hyperdrive"
)

const hyperdrivesPath = "/hyperdrive/configs"

// Hyperdrives returns every Hyperdrive config, by name.
func (c *Client) Hyperdrives(ctx context.Context) ([]hyperdrive.Config, error) {
	return ask[[]hyperdrive.Config](ctx, c, http.MethodGet, hyperdrivesPath+"?per_page=1000", nil)
}

// CreateHyperdrive stores a config, if the server can sign in with it.
func (c *Client) CreateHyperdrive(ctx context.Context, h hyperdrive.Config) (hyperdrive.Config, error) {
	return ask[hyperdrive.Config](ctx, c, http.MethodPost, hyperdrivesPath, h)
}

// UpdateHyperdrive is CreateHyperdrive in place of the config with h's id.
func (c *Client) UpdateHyperdrive(ctx context.Context, h hyperdrive.Config) (hyperdrive.Config, error) {
	return ask[hyperdrive.Config](ctx, c, http.MethodPut, hyperdrivesPath+"/"+url.PathEscape(h.ID), h)
}

// Hyperdrive returns the config with an id or a name.
func (c *Client) Hyperdrive(ctx context.Context, name string) (hyperdrive.Config, error) {
	return ask[hyperdrive.Config](ctx, c, http.MethodGet, hyperdrivesPath+"/"+url.PathEscape(name), nil)
}

// DeleteHyperdrive deletes the config with an id or a name, and returns what it was.
func (c *Client) DeleteHyperdrive(ctx context.Context, name string) (hyperdrive.Config, error) {
	return ask[hyperdrive.Config](ctx, c, http.MethodDelete, hyperdrivesPath+"/"+url.PathEscape(name), nil)
}
