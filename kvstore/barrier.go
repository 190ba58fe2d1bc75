package kvstore

import (
	"context"
	"time"
)

// pollInterval is how long an idle process goes without news.
const pollInterval = 100 * time.Millisecond

type asOfKey struct{}

// AsOf returns a context under which Sync and the hits of a Cache need reflect
// only the commits that other processes had acknowledged by t, and so seldom
// wait for the database. For a request, its arrival is late enough. The zero
// time restores the default, which is the moment of each call.
func AsOf(ctx context.Context, t time.Time) context.Context {
	return context.WithValue(ctx, asOfKey{}, t)
}

// Sync returns once caches and watchers have heard of every commit that was
// acknowledged, in any process, before the call. Unless the store is shared they always have.
func (s *Store) Sync(ctx context.Context) error {
	if s.shared == nil {
		return nil
	}
	return s.shared.sync(ctx)
}

func (e *shared) sync(ctx context.Context) error {
	err := e.barrier(ctx)
	e.follower.announce()
	return err
}

// barrier is Sync for caches alone.
func (e *shared) barrier(ctx context.Context) error {
	if t, _ := ctx.Value(asOfKey{}).(time.Time); !t.IsZero() && e.follower.knows(t) {
		return nil
	}
	_, err := e.ask(ctx, "")
	return err
}

// catchUp follows something that has succeeded, and so cannot fail. If the
// database does not answer, it is the next use of a cache that waits.
func (e *shared) catchUp() {
	if e.sync(context.Background()) != nil {
		e.follower.distrust()
	}
}

func (e *shared) pollLoop(ctx context.Context) {
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	for following := true; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		err := e.sync(AsOf(ctx, time.Now().Add(-pollInterval/2)))
		switch {
		case ctx.Err() != nil:
		case err != nil && following:
			e.log.Error("cannot follow the metadata database", "cause", err)
		case err == nil && !following:
			e.log.Info("following the metadata database again")
		}
		following = err == nil
	}
}
