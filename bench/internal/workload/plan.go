package workload

import (
	"context"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	maxRoundPuts = 100_000 // all are signed ahead and held in memory
	readBackPuts = 32      // of a round's objects, evenly spread
)

// plan is the requests of one round, signed before the clock starts.
type plan struct {
	requests []wire.Request
	// replay starts again from the first request after the last. Without it the
	// round ends early when they run out.
	replay bool
	// check, if set, returns untimed requests that prove that the first done
	// requests took effect.
	check func(done int) ([]wire.Request, error)
}

// planPuts writes objects under keys that have never been used.
func planPuts(ctx context.Context, t *trial) (plan, error) {
	first := t.nextObject
	count := max(t.Connections, min(maxRoundPuts, int(t.roundBytes/int64(t.ObjectBytes))))
	t.nextObject += count

	requests, err := signEach(count, func(i int) (wire.Request, error) { return t.put(ctx, first+i) })
	check := func(done int) ([]wire.Request, error) {
		sample := min(done, readBackPuts)
		return signEach(sample, func(i int) (wire.Request, error) { return t.get(ctx, first+done-1-i*done/sample) })
	}
	return plan{requests: requests, check: check}, err
}

// planGets reads the preloaded objects over and over.
func planGets(ctx context.Context, t *trial) (plan, error) {
	requests, err := signEach(t.preloaded, func(n int) (wire.Request, error) { return t.get(ctx, n) })
	return plan{requests: requests, replay: true}, err
}

func signEach(count int, sign func(i int) (wire.Request, error)) ([]wire.Request, error) {
	requests := make([]wire.Request, count)
	for i := range requests {
		var err error
		if requests[i], err = sign(i); err != nil {
			return nil, err
		}
	}
	return requests, nil
}
