package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// janitor moves segments through their lives.
type janitor struct {
	due worklist // segments that have changed since they were last looked at

	mu       sync.Mutex // held through a round
	surveyed bool       // every segment has been due since the drives last changed
	changes  uint64     // the drives' count of changes then
	sparse   map[uint64]sparseness
}

// Reclaim does one round of freeing space: it seals segments that have no
// writer, removes those that hold nothing, and compacts those that hold little.
func (s *Store) Reclaim(ctx context.Context) error {
	j := &s.janitor
	j.mu.Lock()
	defer j.mu.Unlock()
	if changes := s.drives.Changes(); !j.surveyed || changes != j.changes {
		err := s.eachSegment(ctx, 0, func(r *segmentRecord) error {
			j.due.add(r.ID)
			return nil
		})
		if err != nil {
			return err
		}
		j.surveyed, j.changes = true, changes
	}
	s.uploads.rotateIfSparse(ctx)
	s.survivors.rotateIfSparse(ctx)

	failed := s.tidy(ctx)
	for _, id := range j.ripe() {
		if s.frozen.holds(id) { // a copy would take room and free none
			continue
		}
		if err := s.compact(ctx, id); err != nil { // the others need the same room and drives
			return errors.Join(failed, err)
		}
		delete(j.sparse, id)
		failed = cmp.Or(failed, s.tidy(ctx)) // at once: on a full disk, the next one needs the room
	}
	return failed
}

// tidy looks at the segments that are due.
func (s *Store) tidy(ctx context.Context) error {
	var doomed []*segmentRecord
	var failed error
	for _, id := range s.janitor.due.take() {
		r, err := s.advance(ctx, id)
		switch {
		case errors.Is(err, kvstore.ErrNotFound):
			delete(s.janitor.sparse, id)
		case err != nil:
			s.janitor.due.add(id)
			if !errors.Is(err, kvstore.ErrConflict) {
				failed = cmp.Or(failed, fmt.Errorf("segment %x: %w", id, err))
			}
		case r.state == condemned && (s.readers.busy(id) || s.frozen.holds(id)):
			s.janitor.due.add(id)
		case r.state == condemned:
			doomed = append(doomed, r)
		}
	}
	return errors.Join(failed, s.remove(ctx, doomed))
}

// advance takes a segment as far as it can go, and returns its record.
func (s *Store) advance(ctx context.Context, id uint64) (*segmentRecord, error) {
	busy := s.writers.busy(id) // first: a segment that has no writer never gets one
	r, err := s.loadSegment(ctx, id)
	if err != nil || busy || r.state == condemned {
		return r, err
	}
	live, err := s.meta.Get(ctx, liveKey(id))
	if err != nil {
		return nil, err
	}
	var txn kvstore.Txn
	next := *r
	switch liveBytes := kvstore.Counter(live.Value); {
	case liveBytes == 0:
		next.state = condemned
		txn.IfEmpty(membersPrefix(id)) // a second witness, since this cannot be undone
		delete(s.janitor.sparse, id)
	case r.state == open:
		next.state = sealed
		if next.usedRows, err = s.usedRows(ctx, id); err != nil {
			return nil, err
		}
		next.fileRows = max(next.usedRows, s.shards.Rows(r.Layout))
	default:
		s.janitor.weigh(r, liveBytes)
		return r, nil
	}
	txn.Frees()
	txn.IfRevision(liveKey(id), live.Revision)
	r.replace(&txn, next)
	if err := s.meta.Commit(ctx, &txn); err != nil {
		return nil, err
	}
	return s.advance(ctx, id)
}

// usedRows returns the row after a segment's last blob. All before it were synced.
func (s *Store) usedRows(ctx context.Context, id uint64) (rows int64, err error) {
	err = s.meta.Each(ctx, membersPrefix(id), func(member kvstore.Entry) error {
		in := wire.NewReader(member.Value)
		rows = max(rows, in.Int())
		return in.Finish()
	})
	return rows, err
}

// remove deletes the files of condemned segments, and then their records. The
// records stay while any drive is offline, and are due again when that changes.
func (s *Store) remove(ctx context.Context, doomed []*segmentRecord) (failed error) {
	const perCommit = 1024
	for batch := range slices.Chunk(doomed, perCommit) {
		var txn kvstore.Txn
		layouts := make([]segment.Layout, len(batch))
		for i, r := range batch {
			layouts[i] = r.Layout
			txn.Delete(segmentKey(r.ID))
			txn.Delete(liveKey(r.ID))
		}
		err := s.shards.Remove(layouts)
		if err == nil {
			err = s.meta.Commit(ctx, &txn)
		} else if slices.ContainsFunc(s.drives.Drives(), func(d *drive.Drive) bool { return !d.Online() }) {
			continue
		}
		if err != nil {
			failed = err
			for _, r := range batch {
				s.janitor.due.add(r.ID)
			}
		}
	}
	return failed
}
