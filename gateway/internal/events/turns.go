package events

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/ledgestore/ledge/internal/access"
)

const (
	maxRounds     = 256 // rules that have deliveries in flight, which bounds the sockets
	maxUserRounds = 32  // of them for one user but root, whose hung targets must not take them all
)

// turns hands out the right to run a round, in the order that it is asked for.
type turns struct {
	all   *semaphore.Weighted
	users sync.Map // of semaphores, by the name of a bucket's owner
}

func (t *turns) take(ctx context.Context, owner string) (release func(), err error) {
	limit := int64(maxUserRounds)
	if owner == access.RootUser {
		limit = maxRounds
	}
	value, _ := t.users.LoadOrStore(owner, semaphore.NewWeighted(limit))
	own := value.(*semaphore.Weighted)
	if err := own.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if err := t.all.Acquire(ctx, 1); err != nil {
		own.Release(1)
		return nil, err
	}
	return func() {
		t.all.Release(1)
		own.Release(1)
	}, nil
}
