package blobstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
)

// chore is background work that is done in rounds.
type chore struct {
	name     string
	interval time.Duration
	round    func(context.Context) error
}

// chores run apart, so that a long repair does not keep space from coming back.
func (s *Store) chores() []chore {
	return []chore{
		{"freeing space", time.Second, s.blobs.Reclaim},
		{"forgetting imports", time.Minute, s.sweepTraces},
		{"repair", time.Second, s.blobs.Mend},
		{"spreading", time.Second, s.blobs.Spread},
		{"the background scrub", time.Minute, s.patrol},
	}
}

// Maintain does one round of the upkeep that otherwise runs by itself. It is
// for a single machine: a cluster's upkeep belongs to one node at a time.
func (s *Store) Maintain(ctx context.Context) (err error) {
	for _, c := range s.chores() {
		err = errors.Join(err, c.round(ctx))
	}
	return err
}

// keepAllUp runs every chore until ctx ends.
func (s *Store) keepAllUp(ctx context.Context) {
	var chores sync.WaitGroup
	for _, c := range s.chores() {
		chores.Go(func() { s.keepUp(ctx, c) })
	}
	chores.Wait()
}

func (s *Store) keepUp(ctx context.Context, c chore) {
	failing := false
	for pause.For(ctx, c.interval) {
		err := c.round(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn(c.name+" is held up", "cause", err)
		}
		failing = err != nil
	}
}
