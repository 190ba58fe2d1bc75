package gateway

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ledgestore/ledge/internal/clusterdrives"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// convertedKey is in the journal of a store whose metadata may be in a database
// too. Were it to run alone then, each copy would free what the other names.
const convertedKey = keyspace.Cluster + "/converted"

var errHalfConverted = errors.New("this store has begun to join a cluster, and cannot run alone: start it with --metadata to finish")

// convert copies the metadata of a store that has run alone, if that is what the
// data folder holds, into an empty database. Its objects stay where they are.
//
// The copy is all or nothing. After a crash before its end, the same start makes
// it again; after a later one, it finds the store in the database and joins.
func convert(ctx context.Context, c Config, shared *kvstore.Store) error {
	if needed, err := clusterdrives.NeedsConversion(ctx, shared, c.driveConfig()); !needed {
		return err
	}
	var alone stack
	err := alone.openEmbedded(c)
	if err == nil {
		c.Log.Info("copying this store's metadata to the database", "records", alone.meta.Stats().Pairs)
		err = alone.handOver(ctx, shared)
	}
	if err = errors.Join(err, alone.close()); err != nil {
		return fmt.Errorf("convert the store to a cluster: %w", err)
	}
	if err := os.RemoveAll(c.indexDir()); err != nil {
		c.Log.Warn("the index is no longer needed, but cannot be removed", "error", err)
	}
	return nil
}

func (s *stack) handOver(ctx context.Context, shared *kvstore.Store) error {
	triedBefore, err := isConverted(ctx, s.meta)
	if err != nil {
		return err
	}
	if err := clusterdrives.Prepare(ctx, s.meta, s.drives); err != nil {
		return err
	}
	var mark kvstore.Txn
	mark.Put(convertedKey, []byte(s.drives.Store()))
	if err := s.meta.Commit(ctx, &mark); err != nil {
		return err
	}
	err = shared.CopyFrom(ctx, s.meta)
	if errors.Is(err, kvstore.ErrConflict) {
		err = errors.New("the database is in use, and a store can move only into an empty one")
	}
	if err == nil || triedBefore || errors.Is(err, kvstore.ErrUnknown) {
		return err
	}
	// No database has a copy, so the store may go on alone.
	var unmark kvstore.Txn
	unmark.Delete(convertedKey)
	return errors.Join(err, s.meta.Commit(context.WithoutCancel(ctx), &unmark))
}

func isConverted(ctx context.Context, embedded *kvstore.Store) (bool, error) {
	_, err := embedded.Get(ctx, convertedKey)
	if errors.Is(err, kvstore.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}
