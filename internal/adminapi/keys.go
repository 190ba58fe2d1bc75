package adminapi

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// KeySpec asks for an access key.
type KeySpec struct {
	User       string    `json:"user"`
	AccessKey  string    `json:"access_key,omitempty"` // with neither half, both are random
	SecretKey  string    `json:"secret_key,omitempty"`
	Buckets    []string  `json:"buckets,omitempty"`    // with Namespaces: if any, the only ones
	Namespaces []string  `json:"namespaces,omitempty"` // by id; a request may give titles
	ReadOnly   bool      `json:"read_only"`
	Expires    time.Time `json:"expires,omitzero"`
}

// Key is an access key. Only the answer that creates it has its secret.
type Key struct {
	KeySpec
	Root    bool      `json:"root"`
	Created time.Time `json:"created,omitzero"`
}

// Keys returns every key, by user.
func (c *Client) Keys(ctx context.Context) ([]Key, error) {
	return call[[]Key](ctx, c, http.MethodGet, "/keys", nil)
}

// CreateKey creates a key, and its user if that is new.
func (c *Client) CreateKey(ctx context.Context, spec KeySpec) (Key, error) {
	return call[Key](ctx, c, http.MethodPost, "/keys", spec)
}

// RevokeKey ends a key at once, and returns what it was.
func (c *Client) RevokeKey(ctx context.Context, accessKey string) (Key, error) {
	return call[Key](ctx, c, http.MethodDelete, "/keys/"+url.PathEscape(accessKey), nil)
}
