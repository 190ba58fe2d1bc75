package adminapi

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/ledgestore/ledge/internal/hyperdrive"
)

const hyperdrivesPath = "/hyperdrive/configs"

// Hyperdrives returns every Hyperdrive config, by name.
func (c *Client) Hyperdrives(ctx context.Context) ([]hyperdrive.Config, error) {
	e, err := unwrap[[]hyperdrive.Config](c.send(ctx, http.MethodGet, hyperdrivesPath+"?per_page=1000", nil, nil))
	return e.Result, err
}

// CreateHyperdrive stores a config, if the server can sign in with it.
func (c *Client) CreateHyperdrive(ctx context.Context, h hyperdrive.Config) (hyperdrive.Config, error) {
	return c.saveHyperdrive(ctx, http.MethodPost, hyperdrivesPath, h)
}

// UpdateHyperdrive is CreateHyperdrive in place of the config with h's id.
func (c *Client) UpdateHyperdrive(ctx context.Context, h hyperdrive.Config) (hyperdrive.Config, error) {
	return c.saveHyperdrive(ctx, http.MethodPut, hyperdrivesPath+"/"+url.PathEscape(h.ID), h)
}

func (c *Client) saveHyperdrive(ctx context.Context, method, path string, h hyperdrive.Config) (hyperdrive.Config, error) {
	body, err := json.Marshal(h)
	if err != nil {
		return h, err
	}
	e, err := unwrap[hyperdrive.Config](c.send(ctx, method, path, nil, bytes.NewReader(body)))
	return e.Result, err
}

// Hyperdrive returns the config with an id or a name.
func (c *Client) Hyperdrive(ctx context.Context, name string) (hyperdrive.Config, error) {
	e, err := unwrap[hyperdrive.Config](c.send(ctx, http.MethodGet, hyperdrivesPath+"/"+url.PathEscape(name), nil, nil))
	return e.Result, err
}

// DeleteHyperdrive deletes the config with an id or a name, and returns what it was.
func (c *Client) DeleteHyperdrive(ctx context.Context, name string) (hyperdrive.Config, error) {
	e, err := unwrap[hyperdrive.Config](c.send(ctx, http.MethodDelete, hyperdrivesPath+"/"+url.PathEscape(name), nil, nil))
	return e.Result, err
}
