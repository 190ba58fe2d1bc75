package blob

import (
	"context"
	"errors"
	"slices"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// Outcome is what came of repairing segments.
type Outcome struct {
	Rebuilt  int   // shards
	Degraded int   // segments that are readable, and still lack a shard
	Unread   Fates // blobs that cannot be read
}

// treatment says how far a repair goes.
type treatment struct {
	verify   bool // read every block, and do not just mend what is known to be missing
	relocate bool // do not wait for offline drives, if others can take their shards
	pace     segment.Pace
}

// repair brings a sealed segment back to its full parity, as far as the drives
// allow. Shards are rebuilt where they belong, or on a drive that holds none of
// this segment. If a drive is leaving and there is no such other, or some rows
// are beyond repair, the blobs move to new segments instead. Shards also move
// off a node that has more than its share, or else the blobs do.
func (s *Store) repair(ctx context.Context, id uint64, t treatment) (Outcome, error) {
	s.readers.add(id)
	defer s.readers.done(id)
	r, err := s.loadSegment(ctx, id)
	var bad []int
	if err == nil && r.state == sealed && t.verify { // unlocked, as a paced check can take minutes
		bad, err = s.shards.Check(ctx, r.Layout, r.usedRows, t.pace)
		t.pace = unpaced
	}
	s.repairing.Lock()
	defer s.repairing.Unlock()
	if err == nil {
		r, err = s.loadSegment(ctx, id)
	}
	if errors.Is(err, kvstore.ErrNotFound) || err == nil && r.state != sealed {
		return Outcome{}, nil
	}
	if err != nil {
		return Outcome{}, err
	}

	p := s.plan(r, bad, t.relocate)
	switch {
	case p.stranded:
		return s.rescue(ctx, r)
	case len(p.targets) > 0:
		err = s.rebuild(ctx, r, p, t.pace)
	}
	switch {
	case errors.Is(err, drive.ErrCorrupt):
		return s.rescue(ctx, r)
	case err != nil:
		return Outcome{}, err
	case p.unmended > 0 && len(p.targets) == 0 && len(bad) > r.M():
		unread, err := s.unreadable(ctx, id)
		return Outcome{Degraded: 1, Unread: unread}, err
	}
	return Outcome{Rebuilt: len(p.targets), Degraded: min(1, p.unmended)}, nil
}

func unpaced(ctx context.Context, _ int) error { return ctx.Err() }

// rebuild writes the shards, and then records those that have changed drives.
func (s *Store) rebuild(ctx context.Context, r *segmentRecord, p repairPlan, pace segment.Pace) error {
	apply := func(c segment.Change, d *drive.Drive) error { return s.alter(ctx, r, d, c) }
	err := s.shards.Rebuild(ctx, r.Layout, segment.Repair{Rows: r.usedRows, Targets: p.targets, Pace: pace, Apply: apply})
	if err == nil && !slices.Equal(p.layout, r.Drives) {
		err = s.recordMove(ctx, r, p.layout)
	}
	if errors.Is(err, kvstore.ErrConflict) {
		return nil // it was condemned meanwhile, and the new files go with it
	}
	return err
}

// recordMove also frees the old copies on drives that stay, which spreading leaves.
func (s *Store) recordMove(ctx context.Context, r *segmentRecord, layout []drive.ID) error {
	next := *r
	next.Drives = layout
	var txn kvstore.Txn
	txn.Frees()
	r.replace(&txn, next)
	if err := s.meta.Commit(ctx, &txn); err != nil || s.cluster == nil {
		return err
	}
	moved, err := s.loadSegment(ctx, r.ID)
	if err != nil {
		return nil //nolint:nilerr // the move is recorded, and a scrub frees the copies
	}
	for _, id := range r.Drives {
		if d := s.drives.Drive(id); d != nil && d.Online() && !d.Retiring() && !slices.Contains(moved.Drives, id) {
			_ = s.alter(ctx, moved, d, segment.DropShard) // or a scrub will
		}
	}
	return nil
}

// rescue moves out what can be read. The files stay as they are for the rest,
// which a returning drive may yet make whole.
func (s *Store) rescue(ctx context.Context, r *segmentRecord) (Outcome, error) {
	unread, err := s.evacuate(ctx, r.ID, drive.ForData)
	if errors.Is(err, drive.ErrReadOnly) || errors.Is(err, drive.ErrNoSpace) {
		unread, err = s.unreadable(ctx, r.ID)
		return Outcome{Degraded: 1, Unread: unread}, err
	}
	if len(unread) > 0 {
		return Outcome{Unread: unread}, err
	}
	return Outcome{Rebuilt: len(r.Drives)}, err
}
