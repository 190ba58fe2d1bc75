package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// janitor moves segments through their lives.
type janitor struct {
	due      worklist    // segments that have changed since they were last looked at
	resurvey atomic.Bool // changes may have been missed, so every segment is due

	mu              sync.Mutex // held through a round
	changes         uint64     // the drives' count of changes when every segment was last due
	sparse          map[uint64]sparseness
	frozenElsewhere uint64 // the newest segment that any node's backup was last known to hold
}

// Reclaim does one round of freeing space: it seals segments that have no
// writer, removes those that hold nothing, and compacts those that hold little.
func (s *Store) Reclaim(ctx context.Context) error {
	j := &s.janitor
	j.mu.Lock()
	defer j.mu.Unlock()
	if changes := s.drives.Changes(); j.resurvey.Swap(false) || changes != j.changes {
		err := s.eachSegment(ctx, 0, func(r *segmentRecord) error {
			j.due.add(r.ID)
			return nil
		})
		if err != nil {
			j.resurvey.Store(true)
			return err
		}
		j.changes = changes
	}
	s.uploads.rotateIfSparse(ctx)
	s.survivors.rotateIfSparse(ctx)

	failed := s.tidy(ctx)
	for _, id := range j.ripe() {
		if s.frozen.holds(id) || id <= j.frozenElsewhere { // a copy would take room and free none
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

// noteChange has the janitor look at a segment, if this node is the one to.
func (s *Store) noteChange(id uint64) {
	if s.cluster == nil || s.team.leading.Load() {
		s.janitor.due.add(id)
	}
}

// tidy looks at the segments that are due.
func (s *Store) tidy(ctx context.Context) error {
	j := &s.janitor
	due := j.due.take()
	if len(due) == 0 {
		return nil
	}
	others, failed := s.callRoll(ctx, question{})
	j.frozenElsewhere = others.frozen
	var doomed []uint64
	for _, id := range due {
		r, err := s.advance(ctx, id, others)
		switch {
		case errors.Is(err, kvstore.ErrNotFound):
			delete(j.sparse, id)
		case err != nil:
			j.due.add(id)
			if !errors.Is(err, kvstore.ErrConflict) {
				failed = cmp.Or(failed, fmt.Errorf("segment %x: %w", id, err))
			}
		case r.state == condemned:
			doomed = append(doomed, id)
		case r.state == open && s.cluster != nil: // another node's writer leaves without a word
			j.due.add(id)
		case r.state == sealed && s.misplaced(r):
			s.spreader.due.add(id)
		}
	}
	return errors.Join(failed, s.remove(ctx, doomed))
}

// hurry advances one segment now, having asked the packers to leave it.
func (s *Store) hurry(ctx context.Context, id uint64) (*segmentRecord, error) {
	r, err := s.loadSegment(ctx, id)
	if err != nil {
		return nil, err
	}
	var others roll
	if r.state == open {
		s.leave(id)
		others, _ = s.callRoll(ctx, question{Leave: id}) // tidy reports a node that does not answer
	}
	s.janitor.mu.Lock()
	defer s.janitor.mu.Unlock()
	return s.advance(ctx, id, others)
}

// advance takes a segment as far as it can go, and returns its record.
func (s *Store) advance(ctx context.Context, id uint64, others roll) (*segmentRecord, error) {
	busy := s.writers.busy(id) // first: a segment that has no writer never gets one
	r, err := s.loadSegment(s.asKnown(ctx), id)
	if err != nil || busy || r.state == condemned || r.state == open && others.mayWrite(id) {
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
	return s.advance(ctx, id, others)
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
