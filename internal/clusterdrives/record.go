package clusterdrives

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/kvstore"
)

// load returns a record and its revision, which are zero if there is none.
func load[T any](ctx context.Context, meta *kvstore.Store, key string) (record T, _ kvstore.Revision, _ error) {
	entry, err := meta.Get(ctx, key)
	if errors.Is(err, kvstore.ErrNotFound) {
		return record, 0, nil
	}
	if err != nil {
		return record, 0, err
	}
	if err := json.Unmarshal(entry.Value, &record); err != nil {
		return record, 0, fmt.Errorf("%w: the cluster's record %q: %w", kvstore.ErrCorrupt, key, err)
	}
	return record, entry.Revision, nil
}

// update changes a record by compare-and-swap. A second change must find
// nothing to do, since that is how a commit in doubt is settled.
func update[T any](ctx context.Context, meta *kvstore.Store, key string, change func(*T) error) error {
	for {
		err := updateOnce(ctx, meta, key, change)
		if !errors.Is(err, kvstore.ErrConflict) && !errors.Is(err, kvstore.ErrUnknown) || ctx.Err() != nil {
			return err
		}
	}
}

func updateOnce[T any](ctx context.Context, meta *kvstore.Store, key string, change func(*T) error) error {
	record, revision, err := load[T](ctx, meta, key)
	if err != nil {
		return err
	}
	before, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if err := change(&record); err != nil {
		return err
	}
	after, err := json.Marshal(record)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	var txn kvstore.Txn
	txn.IfRevision(key, revision)
	txn.Put(key, after)
	return meta.Commit(ctx, &txn)
}
