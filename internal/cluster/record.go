package cluster

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/ledgestore/ledge/kvstore"
)

func load(ctx context.Context, meta *kvstore.Store, key string, record any) (kvstore.Revision, error) {
	entry, err := meta.Get(ctx, key)
	if err != nil {
		return 0, err
	}
	return entry.Revision, decode(entry, record)
}

func decode(entry kvstore.Entry, record any) error {
	if err := json.Unmarshal(entry.Value, record); err != nil {
		return fmt.Errorf("%w: the cluster's record %q: %w", kvstore.ErrCorrupt, entry.Key, err)
	}
	return nil
}

// save commits txn with record added to it.
func save(ctx context.Context, meta *kvstore.Store, txn *kvstore.Txn, key string, record any) error {
	value, err := json.Marshal(record)
	if err != nil {
		return err
	}
	txn.Put(key, value)
	return meta.Commit(ctx, txn)
}
