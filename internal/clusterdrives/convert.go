package clusterdrives

import (
	"context"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// NeedsConversion reports whether the folders hold a single machine's store, and
// meta holds none yet.
func NeedsConversion(ctx context.Context, meta *kvstore.Store, cfg drive.Config) (bool, error) {
	ours, standing, err := drive.Inspect(cfg)
	if err != nil || standing != drive.Alone {
		return false, err
	}
	r, _, err := load[storeRecord](ctx, meta, storeKey)
	if err != nil || r.Store == "" {
		return err == nil, err
	}
	return false, r.admit(cfg, ours, standing)
}

// Prepare writes what a store's labels say into its own metadata, so that a copy
// of that is a whole cluster's: other nodes may join the moment that it exists.
func Prepare(ctx context.Context, embedded *kvstore.Store, drives *drive.Set) error {
	store := storeRecord{drive.Identity{Store: drives.Store(), Parity: drives.Parity()}, drives.Keys()}
	if len(store.Keys) == 0 || slices.ContainsFunc(store.Keys, func(k drive.Key) bool { return !k.Wrapped }) {
		return errNoMasterKey
	}
	if err := put(ctx, embedded, registerKey, drives.Register()); err != nil {
		return err
	}
	return put(ctx, embedded, storeKey, store)
}

func put[T any](ctx context.Context, meta *kvstore.Store, key string, value T) error {
	return update(ctx, meta, key, func(record *T) error {
		*record = value
		return nil
	})
}
