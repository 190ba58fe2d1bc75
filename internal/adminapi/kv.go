package adminapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
)

const namespacesPath = "/storage/kv/namespaces"

// Namespace is a KV namespace. Methods that take a name accept its id or its title.
type Namespace struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Owner string `json:"owner"`

	SupportsURLEncoding bool `json:"supports_url_encoding"`
}

// ListedKey is what a listing says of a key.
type ListedKey struct {
	Name       string          `json:"name"`
	Expiration int64           `json:"expiration,omitempty"` // in seconds since 1970
	Metadata   json.RawMessage `json:"metadata,omitempty"`
}

// ValueOptions is what goes with a value. Each field may be zero.
type ValueOptions struct {
	Expiration, TTL int64 // in seconds
	Metadata        string
	IfAbsent        bool
}

func namespacePath(name string) string { return namespacesPath + "/" + url.PathEscape(name) }

func valuePath(name, key string) string {
	return namespacePath(name) + "/values/" + url.PathEscape(key)
}

// Namespaces returns those that the key can use, by title. One page holds them all.
func (c *Client) Namespaces(ctx context.Context) ([]Namespace, error) {
	return ask[[]Namespace](ctx, c, http.MethodGet, namespacesPath+"?per_page=1000&order=title", nil)
}

// CreateNamespace creates a namespace with a random id.
func (c *Client) CreateNamespace(ctx context.Context, title string) (Namespace, error) {
	return ask[Namespace](ctx, c, http.MethodPost, namespacesPath, map[string]string{"title": title})
}

// RenameNamespace changes a namespace's title.
func (c *Client) RenameNamespace(ctx context.Context, name, title string) (Namespace, error) {
	return ask[Namespace](ctx, c, http.MethodPut, namespacePath(name), map[string]string{"title": title})
}

// DeleteNamespace deletes a namespace with all its keys, and returns what it was.
func (c *Client) DeleteNamespace(ctx context.Context, name string) (Namespace, error) {
	return ask[Namespace](ctx, c, http.MethodDelete, namespacePath(name), nil)
}

// ListKeys returns a page of keys, and the cursor of the next, or "".
func (c *Client) ListKeys(ctx context.Context, name, prefix, cursor string) ([]ListedKey, string, error) {
	query := url.Values{"prefix": {prefix}, "cursor": {cursor}}
	e, err := unwrap[[]ListedKey](c.send(ctx, http.MethodGet, namespacePath(name)+"/keys?"+query.Encode(), nil, nil))
	return e.Result, e.Info.Cursor, err
}

// Value opens a key's value.
func (c *Client) Value(ctx context.Context, name, key string) (io.ReadCloser, error) {
	return c.send(ctx, http.MethodGet, valuePath(name, key), nil, nil)
}

// Metadata returns the JSON that is stored with a key.
func (c *Client) Metadata(ctx context.Context, name, key string) (json.RawMessage, error) {
	return ask[json.RawMessage](ctx, c, http.MethodGet, namespacePath(name)+"/metadata/"+url.PathEscape(key), nil)
}

// PutValue stores a value.
func (c *Client) PutValue(ctx context.Context, name, key string, value []byte, o ValueOptions) error {
	header, query := http.Header{}, url.Values{}
	if o.Metadata != "" { // only then, since the server streams a bare value but not a form
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		if err := errors.Join(form.WriteField("metadata", o.Metadata), form.WriteField("value", string(value)), form.Close()); err != nil {
			return err
		}
		header.Set("Content-Type", form.FormDataContentType())
		value = body.Bytes()
	}
	if o.IfAbsent {
		header.Set("If-None-Match", "*")
	}
	for parameter, seconds := range map[string]int64{"expiration": o.Expiration, "expiration_ttl": o.TTL} {
		if seconds != 0 {
			query.Set(parameter, strconv.FormatInt(seconds, 10))
		}
	}
	_, err := unwrap[any](c.send(ctx, http.MethodPut, valuePath(name, key)+"?"+query.Encode(), header, bytes.NewReader(value)))
	return err
}

// DeleteValue deletes a key, if it is there.
func (c *Client) DeleteValue(ctx context.Context, name, key string) error {
	_, err := unwrap[any](c.send(ctx, http.MethodDelete, valuePath(name, key), nil, nil))
	return err
}

// PutPairs stores an array of pairs in wrangler's JSON.
func (c *Client) PutPairs(ctx context.Context, name string, array []byte) error {
	_, err := unwrap[any](c.send(ctx, http.MethodPut, namespacePath(name)+"/bulk", nil, bytes.NewReader(array)))
	return err
}

// ExportPairs opens the array of all the pairs whose keys have a prefix.
func (c *Client) ExportPairs(ctx context.Context, name, prefix string) (io.ReadCloser, error) {
	return c.send(ctx, http.MethodGet, namespacePath(name)+"/export?prefix="+url.QueryEscape(prefix), nil, nil)
}
