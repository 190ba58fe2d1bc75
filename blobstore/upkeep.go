package blobstore

import (
	"context"
	"errors"
	"time"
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
		{"the background scrub", time.Minute, s.patrol},
	}
}

// Maintain does one round of the upkeep that otherwise runs by itself.
func (s *Store) Maintain(ctx context.Context) (err error) {
	for _, c := range s.chores() {
		err = errors.Join(err, c.round(ctx))
	}
	return err
}

func (s *Store) keepUp(ctx context.Context, c chore) {
	failing := false
	for sleep(ctx, c.interval) == nil {
		err := c.round(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn(c.name+" is held up", "cause", err)
		}
		failing = err != nil
	}
}
