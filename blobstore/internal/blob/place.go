package blob

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// openSegment is a segment that is being written.
type openSegment struct {
	*segment.Writer
	record  *segmentRecord
	changes uint64 // the drives' count of changes when it was placed
}

// despiteFailures repeats attempt for as long as each failure costs a drive,
// since the next attempt will do without it.
func (s *Store) despiteFailures(attempt func() error) (err error) {
	for range len(s.drives.Drives()) + 1 {
		changes := s.drives.Changes()
		if err = attempt(); err == nil || s.drives.Changes() == changes || errors.Is(err, drive.ErrReadOnly) {
			break
		}
	}
	return err
}

// place records and creates a segment, and counts the caller as its writer.
func (s *Store) place(ctx context.Context, need drive.Need) (*openSegment, error) {
	s.placing.RLock()
	defer s.placing.RUnlock()
	changes := s.drives.Changes()
	// Each shard also needs its checksums, a header and the rest of its last block.
	need.Bytes += need.Bytes/256 + int64(len(s.drives.Drives()))*2*segment.BlockBytes
	drives, err := s.drives.Place(need)
	if err != nil {
		return nil, err
	}
	id, err := s.ids.Next(ctx)
	if err != nil {
		return nil, err
	}
	// Reads go to data shards, so the drives take turns at parity.
	layout := segment.Layout{ID: id, K: len(drives) - s.drives.Parity(), Drives: make([]drive.ID, len(drives))}
	turn := int(s.placed.Add(1))
	for i := range drives {
		layout.Drives[i] = drives[(i+turn)%len(drives)].ID
	}

	s.writers.add(id)
	o := &openSegment{changes: changes}
	if o.record, err = s.record(ctx, layout); err == nil {
		o.Writer, err = s.shards.Create(layout, need.Claim)
	}
	if err != nil {
		s.doneWriting(id)
		return nil, err
	}
	return o, nil
}

func (s *Store) record(ctx context.Context, layout segment.Layout) (*segmentRecord, error) {
	var txn kvstore.Txn
	txn.Frees() // compaction needs segments, and placing has checked for room
	blank := segmentRecord{Layout: layout}
	blank.replace(&txn, blank)
	txn.Add(liveKey(layout.ID), 0)
	if err := s.meta.Commit(ctx, &txn); err != nil {
		return nil, fmt.Errorf("record segment %x: %w", layout.ID, err)
	}
	r, err := s.loadSegment(s.asKnown(ctx), layout.ID)
	if errors.Is(err, kvstore.ErrNotFound) || err == nil && r.state != open {
		return nil, errSegmentClosed
	}
	return r, err
}

// awaitPlacements returns once the segments that were placed before have their records.
func (s *Store) awaitPlacements() {
	s.placing.Lock()
	s.placing.Unlock() //nolint:staticcheck // It is a barrier.
}

// doneWriting leaves a segment to the janitor once it has no writer.
func (s *Store) doneWriting(id uint64) {
	if s.writers.done(id) {
		s.noteChange(id)
	}
}
