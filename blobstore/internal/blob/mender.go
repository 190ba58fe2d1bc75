package blob

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/kvstore"
)

// restRounds is how long a segment is left alone after a repair, in case its
// damage is of a kind that no repair ends.
const restRounds = 60

// mender repairs what is known to need it, without being asked.
type mender struct {
	damaged worklist // segments in which a read met a bad shard; a leader collects every node's
	setback atomic.Pointer[setback]

	mu      sync.Mutex // held through a round
	round   int
	resting map[uint64]int // until which round
	changes uint64         // the drives' count of changes at the last search for displaced shards
	search  int            // the round of the next one, or -1 if there are none
}

// Mend does one round of repairs: of the damage that reads have met, and of
// shards whose drives were replaced or are retiring. So a heal goes on after a
// restart. It dismisses a retiring drive once nothing is left on it.
func (s *Store) Mend(ctx context.Context) error {
	m := &s.mender
	m.mu.Lock()
	defer m.mu.Unlock()
	m.round++
	maps.DeleteFunc(m.resting, func(_ uint64, until int) bool { return until <= m.round })
	err := s.mendDamaged(ctx)
	if changes := s.drives.Changes(); changes != m.changes || m.search >= 0 && m.round >= m.search {
		m.changes, m.search = changes, m.round+restRounds
		left, rehomeErr := s.rehome(ctx)
		m.setback.Store(&setback{changes, cmp.Or(rehomeErr, s.stuck(left))})
		if err = errors.Join(err, rehomeErr); rehomeErr == nil && left.none() {
			m.search = -1
		} else if left.open > 0 || passing(rehomeErr) { // an upload, a download or a failover will soon end
			m.search = m.round + 1
		}
	}
	return err
}

func (s *Store) mendDamaged(ctx context.Context) (failed error) {
	m := &s.mender
	for _, id := range m.damaged.take() {
		if _, resting := m.resting[id]; resting {
			m.damaged.add(id)
			continue
		}
		ready, err := s.closeForRepair(ctx, id)
		if err == nil && !ready {
			m.damaged.add(id)
			continue
		}
		m.resting[id] = m.round + restRounds
		var outcome Outcome
		if err == nil {
			outcome, err = s.repair(ctx, id, treatment{verify: true, pace: unpaced})
		}
		s.logOutcome(id, outcome)
		failed = cmp.Or(failed, err)
	}
	return failed
}

func (s *Store) logOutcome(id uint64, o Outcome) {
	switch lost := o.Unread.Count(Lost); {
	case lost > 0:
		s.log.Error("data is beyond repair; a scrub names the objects", "segment", id, "blobs", lost)
	case len(o.Unread) > 0:
		s.log.Warn("data cannot be read until drives return; a scrub names the objects", "segment", id, "blobs", len(o.Unread))
	case o.Rebuilt > 0:
		s.log.Info("repaired a segment", "segment", id, "shards", o.Rebuilt)
	}
}

// closeForRepair has a segment sealed, and reports whether that could be done yet.
func (s *Store) closeForRepair(ctx context.Context, id uint64) (ready bool, err error) {
	r, err := s.loadSegment(ctx, id)
	if err == nil && r.state == open {
		r, err = s.hurry(ctx, id)
	}
	switch {
	case errors.Is(err, kvstore.ErrNotFound):
		return true, nil
	case errors.Is(err, kvstore.ErrConflict):
		return false, nil
	}
	return err == nil && r.state != open, err
}
