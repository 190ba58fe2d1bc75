package cloudflare

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/kvgate"
	"github.com/ledgestore/ledge/internal/kvjson"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

const (
	maxBulkBytes = 100 << 20 // of a request's body

	// maxHeldBytes is how much of a bulk write is gathered before it is stored.
	// Up to this size, one bad pair refuses them all.
	maxHeldBytes = 16 << 20
)

func (a *API) bulkRoutes() []route {
	const path = namespacePath + "/bulk"
	return []route{
		{http.MethodPut, path, a.opened(bulkPut)},
		{http.MethodDelete, path, a.opened(bulkDelete)},
		{http.MethodPost, path + "/delete", a.opened(bulkDelete)},
		{http.MethodPost, path + "/get", a.opened(bulkGet)},
		{http.MethodGet, namespacePath + "/export", a.opened(export)},
	}
}

// bulkResult is the answer to a bulk change. One that fails for any key is an error.
type bulkResult struct {
	Done   int       `json:"successful_key_count"`
	Failed [0]string `json:"unsuccessful_keys"`
}

func tooManyKeys() error {
	return fmt.Errorf("%w: %d is the limit", namespace.ErrBulkTooLarge, namespace.MaxBulkWrites)
}

// admitBulk refuses a bulk change before its body is read.
func admitBulk(c call, s *kvgate.Session) error {
	if err := s.Require(access.WritePairs); err != nil {
		return err
	}
	for _, name := range []string{"if-match", "if-none-match"} {
		if _, sent := c.Header.Lookup(name); sent {
			return refuse(http.StatusBadRequest, codeParameter, "a bulk change cannot be conditional: send %s with one key at a time", name)
		}
	}
	return nil
}

func bulkPut(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	if err := admitBulk(c, s); err != nil {
		return nil, err
	}
	stored, err := storePairs(ctx, c, s)
	if err != nil && stored > 0 {
		err = fmt.Errorf("after the first %d pairs were stored: %w", stored, err)
	}
	return bulkResult{Done: stored}, err
}

func storePairs(ctx context.Context, c call, s *kvgate.Session) (stored int, _ error) {
	body, err := c.body(maxBulkBytes)
	if err != nil {
		return 0, err
	}
	var held []namespace.Pair
	heldBytes := 0
	for p, err := range kvjson.Pairs(body, kvjson.IgnoreUnknown) {
		if err != nil {
			return stored, err
		}
		if err := p.Check(time.Now().Unix()); err != nil {
			return stored, fmt.Errorf("item %d: %w", stored+len(held)+1, err)
		}
		if stored+len(held) == namespace.MaxBulkWrites {
			return stored, tooManyKeys()
		}
		if heldBytes > maxHeldBytes {
			if err := s.PutMany(ctx, held); err != nil {
				return stored, err
			}
			stored, held, heldBytes = stored+len(held), nil, 0
		}
		held, heldBytes = append(held, p), heldBytes+len(p.Key)+len(p.Value)+len(p.Metadata)
	}
	if err := s.PutMany(ctx, held); err != nil {
		return stored, err
	}
	return stored + len(held), nil
}

func bulkDelete(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	if err := admitBulk(c, s); err != nil {
		return nil, err
	}
	body, err := c.body(maxBulkBytes)
	if err != nil {
		return nil, err
	}
	var keys []string
	for key, err := range kvjson.Keys(body) {
		if err != nil {
			return nil, err
		}
		if err := namespace.CheckKey(key); err != nil {
			return nil, fmt.Errorf("item %d: %w", len(keys)+1, err)
		}
		if keys = append(keys, key); len(keys) > namespace.MaxBulkWrites {
			return nil, tooManyKeys()
		}
	}
	return bulkResult{Done: len(keys)}, s.DeleteMany(ctx, keys)
}

// described is a value with what is stored beside it.
type described struct {
	Value      any             `json:"value"`
	Metadata   json.RawMessage `json:"metadata"`
	Expiration int64           `json:"expiration,omitempty"`
}

func bulkGet(ctx context.Context, c call, s *kvgate.Session) (any, error) {
	var body struct {
		Keys         []string
		Type         string
		WithMetadata bool
	}
	switch err := c.decode(&body); {
	case err != nil:
		return nil, err
	case len(body.Keys) == 0:
		return nil, refuse(http.StatusBadRequest, codeParameter, `"keys" must name at least one key`)
	case body.Type != "" && body.Type != "text" && body.Type != "json":
		return nil, refuse(http.StatusBadRequest, codeParameter, `"type" must be text or json, not %.40q`, body.Type)
	}
	found, err := s.GetMany(ctx, body.Keys)
	if err != nil {
		return nil, err
	}
	values := make(map[string]any, len(found))
	for i, f := range found {
		var value any
		switch {
		case f.Info == nil:
		case body.Type != "json":
			value = string(f.Value)
		case json.Valid(f.Value):
			value = json.RawMessage(f.Value)
		default:
			return nil, refuse(http.StatusBadRequest, codeMalformed, "the value of %q is not JSON", f.Key)
		}
		if f.Info != nil && body.WithMetadata {
			value = described{Value: value, Metadata: f.Metadata, Expiration: f.Expiration}
		}
		values[body.Keys[i]] = value
	}
	return map[string]any{"values": values}, nil
}
