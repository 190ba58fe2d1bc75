package namespace

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
)

// ListOptions selects a page of keys.
type ListOptions struct {
	Prefix string
	Cursor string // from the page before
	Limit  int    // 0 for MaxPageKeys
}

// Page is a run of keys in byte order, as of one moment.
type Page struct {
	Keys   []Info
	Cursor string // "" on the last page
}

// List returns a page of the keys that have not expired.
func (s *Store) List(ctx context.Context, ns *Namespace, opts ListOptions) (Page, error) {
	limit := cmp.Or(opts.Limit, MaxPageKeys)
	after, err := base64.RawURLEncoding.DecodeString(opts.Cursor)
	switch {
	case err != nil || opts.Cursor != "" && CheckKey(string(after)) != nil:
		return Page{}, fmt.Errorf("%w: it is not one that a listing gave", ErrCursor)
	case limit < 1 || limit > MaxPageKeys:
		return Page{}, fmt.Errorf("%w of %d: a page has 1 to %d keys", ErrLimit, limit, MaxPageKeys)
	case len(opts.Prefix) > MaxKeyBytes:
		return Page{}, fmt.Errorf("%w: the prefix has over %d bytes", ErrKeyTooLong, MaxKeyBytes)
	}
	c, err := s.meta.Scan(ctx, pairKey(ns.Number, opts.Prefix))
	if err != nil {
		return Page{}, err
	}
	defer c.Close()
	if _, err := s.refresh(ctx, ns); err != nil {
		return Page{}, err
	}
	var page Page
	now := s.now().Unix()
	for c.Seek(pairKey(ns.Number, max(opts.Prefix, string(after)+"\x00"))); c.Valid(); c.Next() {
		r, err := decodeRecord(c.Entry())
		switch {
		case err != nil:
			return Page{}, err
		case r.expired(now):
		case len(page.Keys) == limit:
			page.Cursor = base64.RawURLEncoding.EncodeToString([]byte(page.Keys[limit-1].Key))
			return page, nil
		default:
			page.Keys = append(page.Keys, r.Info)
		}
	}
	return page, c.Err()
}
