package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

const maintainInterval = time.Second

// janitor moves segments through their lives.
type janitor struct {
	due worklist // segments that have changed since they were last looked at

	mu       sync.Mutex // held through a round
	surveyed bool       // every segment has been due since the drives last changed
	changes  uint64     // the drives' count of changes then
}

func (s *Store) maintainLoop(ctx context.Context) {
	tick := time.NewTicker(maintainInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if err := s.Maintain(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, kvstore.ErrReadOnly) {
			s.log.Error("segment upkeep failed", "cause", err)
		}
	}
}

// Maintain does one round of upkeep: it seals segments that have no writer,
// and removes those that hold nothing.
func (s *Store) Maintain(ctx context.Context) error {
	j := &s.janitor
	j.mu.Lock()
	defer j.mu.Unlock()
	if changes := s.drives.Changes(); !j.surveyed || changes != j.changes {
		err := s.eachSegment(ctx, func(r *segmentRecord) error {
			j.due.add(r.ID)
			return nil
		})
		if err != nil {
			return err
		}
		j.surveyed, j.changes = true, changes
	}

	var doomed []*segmentRecord
	var failed error
	for _, id := range j.due.take() {
		r, err := s.advance(ctx, id)
		switch {
		case errors.Is(err, kvstore.ErrNotFound):
		case err != nil:
			j.due.add(id)
			if !errors.Is(err, kvstore.ErrConflict) {
				failed = cmp.Or(failed, fmt.Errorf("segment %x: %w", id, err))
			}
		case r.state == condemned && s.readers.busy(id):
			j.due.add(id)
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
	switch {
	case kvstore.Counter(live.Value) == 0:
		next.state = condemned
		txn.IfEmpty(membersPrefix(id)) // a second witness, since this cannot be undone
	case r.state == open:
		next.state = sealed
		if next.usedRows, err = s.usedRows(ctx, id); err != nil {
			return nil, err
		}
		next.fileRows = max(next.usedRows, s.shards.Rows(r.Layout))
	default:
		return r, nil
	}
	txn.IfRevision(liveKey(id), live.Revision)
	r.replace(&txn, next)
	if err := s.meta.Commit(ctx, &txn); err != nil {
		return nil, err
	}
	return s.loadSegment(ctx, id)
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

// remove deletes the files of condemned segments, and then their records. A
// record stays while an offline drive may hold one of its shards, and is due
// again when the drives change.
func (s *Store) remove(ctx context.Context, doomed []*segmentRecord) (failed error) {
	const perCommit = 1024
	for batch := range slices.Chunk(doomed, perCommit) {
		layouts := make([]segment.Layout, len(batch))
		for i, r := range batch {
			layouts[i] = r.Layout
		}
		var txn kvstore.Txn
		for i, gone := range s.shards.Remove(layouts) {
			if gone {
				txn.Delete(segmentKey(batch[i].ID))
				txn.Delete(liveKey(batch[i].ID))
			}
		}
		if err := s.meta.Commit(ctx, &txn); err != nil {
			failed = err
			for _, r := range batch {
				s.janitor.due.add(r.ID)
			}
		}
	}
	return failed
}
