package blobstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/kvstore"
)

// Quota bounds what a bucket stores, as Stored counts it. Zero is no bound.
// It refuses only growth, so a bucket that is over it can still be emptied.
type Quota struct {
	Bytes   int64 `json:"bytes,omitempty"`
	Objects int64 `json:"objects,omitempty"`
}

// requireRoom refuses a change that would take b over its quota, and makes txn
// conditional on there still being room when it commits.
func (s *Store) requireRoom(ctx context.Context, txn *kvstore.Txn, b *Bucket, change Stored) error {
	quota := b.Config.Quota
	if quota == (Quota{}) {
		return nil
	}
	for _, bound := range []struct {
		key, unit   string
		limit, more int64
	}{
		{storedBytesKey(b), "bytes", quota.Bytes, change.Bytes},
		{storedObjectsKey(b), "objects", quota.Objects, change.Objects},
	} {
		if bound.limit == 0 || bound.more <= 0 {
			continue
		}
		held, _, err := s.counter(ctx, bound.key)
		if err != nil {
			return err
		}
		if held > bound.limit-bound.more {
			return fmt.Errorf("%w: %s may hold %d %s, holds %d, and this write adds %d",
				ErrQuota, b.Name, bound.limit, bound.unit, held, bound.more)
		}
		txn.IfAtMost(bound.key, bound.limit-bound.more)
	}
	return nil
}

// precheckRoom spares a client from sending an object that will not fit. The
// size is -1 if it is not known.
func (s *Store) precheckRoom(ctx context.Context, b *Bucket, key string, size int64) error {
	if b.Config.Quota == (Quota{}) {
		return nil
	}
	h, err := s.loadHistory(ctx, b, key, b.Config.Versioning != Unversioned)
	if err != nil {
		return err
	}
	displaced, err := h.displaced(ctx)
	if err != nil {
		return err
	}
	change := Stored{Bytes: size, Objects: 1}
	if displaced != nil && !displaced.DeleteMarker {
		change = Stored{Bytes: size - displaced.Size}
	}
	return s.requireRoom(ctx, new(kvstore.Txn), b, change)
}

// precheckPartRoom is precheckRoom for the part at record.
func (s *Store) precheckPartRoom(ctx context.Context, b *Bucket, record string, size int64) error {
	if b.Config.Quota.Bytes == 0 {
		return nil
	}
	var old Part
	entry, err := s.meta.Get(ctx, record)
	if err == nil {
		old, err = decodePart(entry)
	}
	if err != nil && !errors.Is(err, kvstore.ErrNotFound) {
		return err
	}
	return s.requireRoom(ctx, new(kvstore.Txn), b, Stored{Bytes: size - old.Size})
}
