package feed

import (
	"context"
	"errors"
	"strings"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// A backup skips the blobs whose ids an earlier one has. That is sound only if
// the store descends from the earlier one's moment: a store that was cloned, or
// rolled back with its disks, gives the same ids to other bytes. So the store
// notes each backup after its moment, and only a noted backup is built upon.

const maxLineage = 4096

func lineage(ctx context.Context, meta *kvstore.Store) ([]string, kvstore.Revision, error) {
	entry, err := meta.Get(ctx, keyspace.Backup)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = nil
	}
	return strings.Fields(string(entry.Value)), entry.Revision, err
}

// Descend notes that the store's state descends from that of a backup.
func Descend(ctx context.Context, meta *kvstore.Store, backup string) error {
	for {
		ids, revision, err := lineage(ctx, meta)
		if err != nil {
			return err
		}
		ids = append(ids[max(0, len(ids)-maxLineage+1):], backup)
		var txn kvstore.Txn
		txn.IfRevision(keyspace.Backup, revision)
		txn.Put(keyspace.Backup, []byte(strings.Join(ids, "\n")))
		if err := meta.Commit(ctx, &txn); !errors.Is(err, kvstore.ErrConflict) {
			return err
		}
	}
}
