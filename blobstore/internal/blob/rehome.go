package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// heldUpTimeout keeps a leader that hangs from holding up a status.
const heldUpTimeout = time.Second

// setback is why a search for displaced shards left some where they were.
type setback struct {
	changes uint64 // of the drives, when it began
	cause   error
}

// HeldUp returns why shards stay on drives that are leaving. It is nil unless
// moving them has been tried since the drives last changed.
func (s *Store) HeldUp(ctx context.Context) error {
	if s.leads(ctx) {
		if last := s.mender.setback.Load(); last != nil && last.changes == s.drives.Changes() {
			return last.cause
		}
		return nil
	}
	if !slices.ContainsFunc(s.drives.Drives(), (*drive.Drive).Retiring) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, heldUpTimeout)
	defer cancel()
	if r, _ := s.send(ctx, order{}); r.HeldUp != "" { // a leader that is gone is soon replaced
		return errors.New(r.HeldUp)
	}
	return nil
}

// leftovers counts the segments that still have a shard on a drive that is leaving.
type leftovers struct{ open, sealed int }

func (l leftovers) none() bool { return l == leftovers{} }

func (s *Store) stuck(l leftovers) error {
	if l.open > 0 || l.sealed == 0 {
		return nil
	}
	cause := "the other drives lack room, or data is beyond repair"
	if s.anyOffline() {
		cause = "drives that are offline may be needed first; otherwise " + cause
	}
	return fmt.Errorf("%s (segments that cannot be moved: %d)", cause, l.sealed)
}

// rehome moves shards off the drives that are leaving, and dismisses those that it empties.
func (s *Store) rehome(ctx context.Context) (left leftovers, err error) {
	// Taken first: a drive that begins to retire later may still be given segments.
	retiring := slices.DeleteFunc(slices.Clone(s.drives.Drives()), func(d *drive.Drive) bool { return !d.Retiring() })
	if !s.stopPlacing(ctx) && len(retiring) > 0 {
		retiring, left.open = nil, 1 // a segment may be on its way to them
	}

	needed := map[drive.ID]bool{}
	var failed error
	err = s.eachSegment(ctx, 0, func(r *segmentRecord) error {
		if !s.displaced(r) && !s.readWhileRetiring(ctx, r) {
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

// stopPlacing reports whether every shard that retiring drives will ever be given is recorded.
func (s *Store) stopPlacing(ctx context.Context) bool {
	s.awaitPlacements()
	s.repairing.Lock()
	s.repairing.Unlock()                                   //nolint:staticcheck // A barrier: shards that a repair was moving have their records.
	others, _ := s.callRoll(ctx, question{Retiring: true}) // the janitor reports a node that does not answer
	return !others.partial
}

func (s *Store) noteLeftover(ctx context.Context, id uint64, left *leftovers, needed map[drive.ID]bool) error {
	r, err := s.hurry(ctx, id) // one that was emptied is condemned now
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil
	}
	if errors.Is(err, kvstore.ErrConflict) {
		r, err = s.loadSegment(ctx, id)
	}
	if err != nil || !s.displaced(r) && !s.readWhileRetiring(ctx, r) {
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
func (s *Store) readWhileRetiring(ctx context.Context, r *segmentRecord) bool {
	if r.state != condemned || !slices.ContainsFunc(r.Drives, func(id drive.ID) bool {
		d := s.drives.Drive(id)
		return d != nil && d.Retiring()
	}) {
		return false
	}
	others, _ := s.callRoll(ctx, question{Condemned: []uint64{r.ID}}) // as above
	return s.readers.busy(r.ID) || others.mayRead(r.ID)
}

// displaced reports whether r needs a shard on a drive that has left or is leaving.
func (s *Store) displaced(r *segmentRecord) bool {
	return r.state != condemned && slices.ContainsFunc(r.Drives, func(id drive.ID) bool {
		d := s.drives.Drive(id)
		return d == nil || d.Retiring()
	})
}
