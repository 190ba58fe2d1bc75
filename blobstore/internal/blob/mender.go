package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// restRounds is how long a segment is left alone after a repair, in case its
// damage is of a kind that no repair ends.
const restRounds = 60

// mender repairs what is known to need it, without being asked.
type mender struct {
	damaged worklist // segments in which a read met a bad shard
	setback atomic.Pointer[setback]

	mu      sync.Mutex // held through a round
	round   int
	resting map[uint64]int // until which round
	changes uint64         // the drives' count of changes at the last search for displaced shards
	search  int            // the round of the next one, or -1 if there are none
}

// setback is why a search for displaced shards left some where they were.
type setback struct {
	changes uint64 // of the drives, when it began
	cause   error
}

// HeldUp returns why shards stay on drives that are leaving. It is nil unless
// moving them has been tried since the drives last changed.
func (s *Store) HeldUp() error {
	if last := s.mender.setback.Load(); last != nil && last.changes == s.drives.Changes() {
		return last.cause
	}
	return nil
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
		m.setback.Store(&setback{changes, cmp.Or(rehomeErr, left.stuck())})
		if err = errors.Join(err, rehomeErr); rehomeErr == nil && left.none() {
			m.search = -1
		} else if left.open > 0 { // an upload or a download in progress will soon end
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
	if len(o.Lost) > 0 {
		s.log.Error("data is beyond repair; a scrub names the objects", "segment", id, "blobs", len(o.Lost))
	} else if o.Rebuilt > 0 {
		s.log.Info("repaired a segment", "segment", id, "shards", o.Rebuilt)
	}
}

// closeForRepair has a segment sealed, and reports whether that could be done yet.
func (s *Store) closeForRepair(ctx context.Context, id uint64) (ready bool, err error) {
	r, err := s.loadSegment(ctx, id)
	if err == nil && r.state == open {
		s.uploads.rotateFrom(id)
		s.survivors.rotateFrom(id)
		s.janitor.mu.Lock()
		r, err = s.advance(ctx, id)
		s.janitor.mu.Unlock()
	}
	switch {
	case errors.Is(err, kvstore.ErrNotFound):
		return true, nil
	case errors.Is(err, kvstore.ErrConflict):
		return false, nil
	}
	return err == nil && r.state != open, err
}

// leftovers counts the segments that still have a shard on a drive that is leaving.
type leftovers struct{ open, sealed int }

func (l leftovers) none() bool { return l == leftovers{} }

func (l leftovers) stuck() error {
	if l.open > 0 || l.sealed == 0 {
		return nil
	}
	return fmt.Errorf("the other drives lack room, or data is beyond repair (segments that cannot be moved: %d)", l.sealed)
}

// rehome moves shards off the drives that are leaving, and dismisses those that it empties.
func (s *Store) rehome(ctx context.Context) (left leftovers, err error) {
	// Taken first: a drive that begins to retire later may still be given segments.
	retiring := slices.DeleteFunc(slices.Clone(s.drives.Drives()), func(d *drive.Drive) bool { return !d.Retiring() })
	s.placing.Lock()
	s.placing.Unlock() //nolint:staticcheck // A barrier: segments placed before now have their records.
	s.repairing.Lock()
	s.repairing.Unlock() //nolint:staticcheck // And so have shards that a repair was moving.

	needed := map[drive.ID]bool{}
	var failed error
	err = s.eachSegment(ctx, 0, func(r *segmentRecord) error {
		if !s.displaced(r) && !s.readWhileRetiring(r) {
			return nil
		}
		ready, err := s.closeForRepair(ctx, r.ID)
		if ready {
			_, err = s.repair(ctx, r.ID, treatment{pace: unpaced})
		}
		failed = cmp.Or(failed, err) // one segment must not hold up the rest
		return s.noteLeftover(ctx, r.ID, &left, needed)
	})
	err = cmp.Or(err, failed)
	for _, d := range retiring {
		if err == nil && !needed[d.ID] {
			if err = s.meta.Mirror(ctx); err == nil {
				err = s.drives.Dismiss(d)
			}
		}
	}
	return left, err
}

func (s *Store) noteLeftover(ctx context.Context, id uint64, left *leftovers, needed map[drive.ID]bool) error {
	s.janitor.mu.Lock()
	r, err := s.advance(ctx, id) // one that was emptied is condemned now
	s.janitor.mu.Unlock()
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil
	}
	if errors.Is(err, kvstore.ErrConflict) {
		r, err = s.loadSegment(ctx, id)
	}
	if err != nil || !s.displaced(r) && !s.readWhileRetiring(r) {
		return err
	}
	for _, id := range r.Drives {
		needed[id] = true
	}
	if r.state != sealed {
		left.open++
	} else {
		left.sealed++
	}
	return nil
}

// readWhileRetiring reports whether a download still needs an emptied segment's
// shard on a retiring drive.
func (s *Store) readWhileRetiring(r *segmentRecord) bool {
	return r.state == condemned && s.readers.busy(r.ID) && slices.ContainsFunc(r.Drives, func(id drive.ID) bool {
		d := s.drives.Drive(id)
		return d != nil && d.Retiring()
	})
}

// displaced reports whether r needs a shard on a drive that has left or is leaving.
func (s *Store) displaced(r *segmentRecord) bool {
	return r.state != condemned && slices.ContainsFunc(r.Drives, func(id drive.ID) bool {
		d := s.drives.Drive(id)
		return d == nil || d.Retiring()
	})
}
