package blob

import (
	"cmp"
	"context"
	"slices"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

const removalsPerCommit = 1024

// remove deletes those of the condemned segments that nobody reads. The others are due again.
func (s *Store) remove(ctx context.Context, condemned []uint64) (failed error) {
	for batch := range slices.Chunk(condemned, removalsPerCommit) {
		others, err := s.callRoll(ctx, question{Condemned: batch})
		failed = cmp.Or(failed, err)
		var unused []uint64
		for _, id := range batch {
			if s.readers.busy(id) || s.frozen.holds(id) || others.mayRead(id) {
				s.janitor.due.add(id)
			} else {
				unused = append(unused, id)
			}
		}
		if err := s.erase(ctx, unused); err != nil {
			failed = err
			for _, id := range unused {
				s.janitor.due.add(id)
			}
		}
	}
	return failed
}

// erase deletes the files of segments, and then their records. The records
// stay while any drive is offline, and are due again when that changes.
func (s *Store) erase(ctx context.Context, segments []uint64) error {
	if len(segments) == 0 {
		return nil
	}
	if err := s.drives.Refresh(); err != nil { // a node that has just joined may have shards
		return err
	}
	if err := s.shards.Remove(segments); err != nil {
		if slices.ContainsFunc(s.drives.Drives(), func(d *drive.Drive) bool { return !d.Online() }) {
			return nil
		}
		return err
	}
	var txn kvstore.Txn
	for _, id := range segments {
		txn.Delete(segmentKey(id))
		txn.Delete(liveKey(id))
	}
	return s.meta.Commit(ctx, &txn)
}
