package blobstore

import (
	"context"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const tracesPerSweep = 256 // in one commit

// sweepTraces deletes the traces of imports that no bucket has any more. It
// finds the imports before it reads the buckets, so a new one is never mistaken
// for one of those.
func (s *Store) sweepTraces(ctx context.Context) error {
	ended, err := s.tracedImports(ctx)
	if err != nil || len(ended) == 0 {
		return err
	}
	buckets, err := s.Buckets(ctx)
	if err != nil {
		return err
	}
	for _, b := range buckets {
		if b.Config.Import != nil {
			delete(ended, b.Config.Import.ID)
		}
	}
	for id := range ended {
		if err := s.dropTraces(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) tracedImports(ctx context.Context) (map[uint64]bool, error) {
	c, err := s.meta.Scan(ctx, keyspace.Import)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	found := map[uint64]bool{}
	for c.Seek(keyspace.Import); c.Valid(); {
		id := ids.Last(string(c.Key()[:len(keyspace.Import)+ids.Bytes]))
		found[id] = true
		c.Seek(traceKey(id+1, ""))
	}
	return found, c.Err()
}

func (s *Store) dropTraces(ctx context.Context, id uint64) error {
	c, err := s.meta.Scan(ctx, traceKey(id, ""))
	if err != nil {
		return err
	}
	defer c.Close()
	for c.Seek(traceKey(id, "")); c.Valid(); {
		var txn kvstore.Txn
		txn.Frees()
		for n := 0; n < tracesPerSweep && c.Valid(); n++ {
			txn.Delete(string(c.Key()))
			c.Next()
		}
		if err := s.meta.Commit(ctx, &txn); err != nil {
			return err
		}
	}
	return c.Err()
}
