package namespace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/kvstore"
)

// Value reads a pair as it was when opened, through any overwrite or delete.
// It gives the right bytes or an error. It is for one goroutine at a time.
type Value struct {
	*Info
	inline []byte
	small  bytes.Reader
	large  BlobReader
}

// Stat describes the pair under key, or fails with ErrNoKey.
func (s *Store) Stat(ctx context.Context, ns *Namespace, key string) (*Info, error) {
	r, err := s.read(ctx, ns, key)
	if err != nil {
		return nil, err
	}
	return &r.Info, nil
}

// Get opens the value under key, or fails with ErrNoKey. The caller must close it.
func (s *Store) Get(ctx context.Context, ns *Namespace, key string) (*Value, error) {
	var previous kvstore.Revision
	for {
		r, err := s.read(ctx, ns, key)
		if err != nil {
			return nil, err
		}
		v := &Value{Info: &r.Info, inline: r.inline}
		if r.blob == 0 {
			v.small.Reset(r.inline)
			return v, nil
		}
		switch v.large, err = s.blobs.Open(ctx, r.blob, r.Size); {
		case err == nil:
			return v, nil
		case !errors.Is(err, ErrBlobGone):
			return nil, fmt.Errorf("get %q: %w", key, err)
		case r.revision == previous:
			return nil, fmt.Errorf("%w: KV key %q names a blob that has no record", kvstore.ErrCorrupt, key)
		}
		previous = r.revision // it has just been replaced
	}
}

// read returns the record that a reader sees. It checks the namespace second,
// so that a pair that went with its namespace never looks merely absent.
func (s *Store) read(ctx context.Context, ns *Namespace, key string) (*record, error) {
	if err := CheckKey(key); err != nil {
		return nil, err
	}
	r, err := s.pairs.Get(ctx, pairKey(ns.Number, key))
	if err != nil && !errors.Is(err, kvstore.ErrNotFound) {
		return nil, err
	}
	if _, err := s.refresh(ctx, ns); err != nil {
		return nil, err
	}
	if r.visible(s.now().Unix()) == nil {
		return nil, ErrNoKey
	}
	return r, nil
}

// Inline returns the whole value, which is shared, if it is small enough to be in memory.
func (v *Value) Inline() (value []byte, ok bool) { return v.inline, v.large == nil }

// Read implements io.Reader.
func (v *Value) Read(p []byte) (int, error) {
	if v.large != nil {
		return v.large.Read(p)
	}
	return v.small.Read(p)
}

// WriteTo implements io.WriterTo, and copies nothing on the way.
func (v *Value) WriteTo(w io.Writer) (int64, error) {
	if v.large != nil {
		return v.large.WriteTo(w)
	}
	return v.small.WriteTo(w)
}

// Close lets the bytes go. It may be called again.
func (v *Value) Close() error {
	if v.large != nil {
		v.large.Close()
	}
	return nil
}
