package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// spreader moves shards until no node has more of a segment than can be lost.
type spreader struct {
	mu    sync.Mutex // held through a round
	due   worklist   // sealed segments that the janitor found misplaced
	round int
	later worklist // that could not be spread, and are tried again after a rest
}

// misplaced reports whether r was placed when the cluster had fewer nodes, or
// by a node that had not heard of a drive's leaving.
func (s *Store) misplaced(r *segmentRecord) bool {
	gone := func(id drive.ID) bool { return s.drives.Drive(id) == nil }
	return s.cluster != nil && (s.crowded(r) || slices.ContainsFunc(r.Drives, gone))
}

func (s *Store) crowded(r *segmentRecord) bool {
	return r.state != condemned && len(s.drives.Crowded(r.Drives)) > 0
}

// Spread does one round of spreading segments over the nodes.
func (s *Store) Spread(ctx context.Context) (failed error) {
	sp := &s.spreader
	sp.mu.Lock()
	defer sp.mu.Unlock()
	if sp.round++; sp.round%restRounds == 0 {
		for _, id := range sp.later.take() {
			sp.due.add(id)
		}
	}
	for _, id := range sp.due.take() {
		if ctx.Err() != nil {
			return ctx.Err() // the next leader looks at every segment
		}
		done, err := s.spread(ctx, id)
		switch {
		case passing(err):
			sp.due.add(id)
		case !done:
			sp.later.add(id)
		}
		if err != nil {
			failed = cmp.Or(failed, fmt.Errorf("segment %x: %w", id, err))
		}
	}
	return failed
}

func (s *Store) spread(ctx context.Context, id uint64) (done bool, err error) {
	outcome, err := s.repair(ctx, id, treatment{pace: unpaced})
	if err != nil {
		return false, err
	}
	if len(outcome.Unread) > 0 {
		s.logOutcome(id, outcome)
	}
	r, err := s.loadSegment(ctx, id)
	if errors.Is(err, kvstore.ErrNotFound) {
		return true, nil
	}
	return err == nil && !s.misplaced(r), err
}
