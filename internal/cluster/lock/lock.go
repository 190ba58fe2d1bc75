// Package lock lets the users of a store take turns, on any of its nodes.
//
// A holder that is paused or cut off loses its turn without knowing. So a lock
// suits work that should not overlap, never work that must not.
package lock

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	term          = 5 * time.Second // for which a dead holder keeps the others waiting
	renewInterval = time.Second
	pollInterval  = 50 * time.Millisecond
)

// Take waits for the lock on name, and holds it until release, whatever becomes of ctx.
func Take(ctx context.Context, meta *kvstore.Store, name string) (release func(), err error) {
	for {
		lease, err := meta.Acquire(ctx, name, term)
		if err == nil {
			return hold(meta, lease), nil
		} else if !errors.Is(err, kvstore.ErrLeaseHeld) {
			return nil, err
		}
		if !pause.For(ctx, pollInterval) {
			return nil, ctx.Err()
		}
	}
}

func hold(meta *kvstore.Store, lease kvstore.Lease) (release func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pause.For(ctx, renewInterval) {
			if errors.Is(meta.Renew(ctx, lease, term), kvstore.ErrLeaseLost) {
				return
			}
		}
	})
	return func() {
		cancel()
		renewing.Wait()
		_ = meta.Release(context.Background(), lease) // or else it runs out
	}
}
