package workload

import (
	"context"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	maxRoundPuts = 100_000 // all are signed ahead and held in memory
	checkedEach  = 32      // of the objects that a round changed, evenly spread
)

// plan is the requests of one round, signed before the clock starts.
type plan struct {
	requests []wire.Request

	// replay starts again from the first request after the last. Without it the
	// round ends early when they run out.
	replay bool

	// check, if set, returns an untimed request that proves that request i took effect.
	check func(i int) (wire.Request, error)
}

// planPuts writes objects under keys that have never been used.
func planPuts(ctx context.Context, t *trial) (plan, error) {
	first := t.nextObject
	count := max(t.Connections, min(maxRoundPuts, int(t.RoundBytes/int64(t.objectBytes))))
	t.nextObject += count

	requests, err := signEach(count, func(i int) (wire.Request, error) { return t.put(ctx, first+i) })
	return plan{requests: requests, check: func(i int) (wire.Request, error) { return t.get(ctx, first+i) }}, err
}

// planDeletes deletes as many objects as the server could first store in two rounds' time.
func planDeletes(ctx context.Context, t *trial) (plan, error) {
	first := t.nextObject
	puts, err := planPuts(ctx, t)
	if err != nil {
		return plan{}, err
	}
	stored, err := drive(ctx, t.target.URL, t.Connections, puts, 2*t.Duration)
	if err != nil {
		return plan{}, err
	}
	requests, err := signEach(stored.Requests, func(i int) (wire.Request, error) { return t.signer.Delete(ctx, t.path(first+i)) })
	return plan{requests: requests, check: func(i int) (wire.Request, error) { return t.signer.Absent(ctx, t.path(first+i)) }}, err
}

func signerFor(t *target.Target) *wire.Signer {
	return wire.NewSigner(t.URL.String(), t.Region, t.Credentials)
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
