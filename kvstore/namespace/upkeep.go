package namespace

import (
	"context"
	"time"
)

const (
	restInterval = time.Second // between rounds that found little to do

	// pauseFactor is how much longer the sweeper pauses than it has worked, so
	// that a backlog takes at most a quarter of the committer's time.
	pauseFactor = 3

	// rewindInterval is how long an idle sweeper trusts its place. A slow write,
	// or a clock that is set back, can queue an expiry behind it.
	rewindInterval = time.Minute
)

// Maintain frees all that has expired or whose namespace is deleted, as the
// store otherwise does by itself. Each step is a commit, so a crash loses no work.
func (s *Store) Maintain(ctx context.Context) (err error) {
	sweeper := &sweeper{Store: s}
	for more := true; more && err == nil; {
		more, err = sweeper.sweep(ctx)
	}
	return err
}

// keepUp sweeps until ctx ends, on one node of a cluster at a time.
func (s *Store) keepUp(ctx context.Context) { s.meta.Lead(ctx, "kv", s.keepSweeping) }

func (s *Store) keepSweeping(ctx context.Context) {
	timer := time.NewTimer(restInterval)
	defer timer.Stop()
	sweeper, rewound := &sweeper{Store: s}, time.Now()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		began := time.Now()
		more, err := sweeper.sweep(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("freeing KV space is held up", "cause", err)
		}
		if failing = err != nil; more && !failing {
			timer.Reset(pauseFactor * time.Since(began))
			continue
		}
		if timer.Reset(restInterval); time.Since(rewound) > rewindInterval {
			sweeper.lastExpiry, rewound = "", time.Now()
		}
	}
}
