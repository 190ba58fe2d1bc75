package workload

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
)

// trial is one workload on one target, in a bucket of its own.
type trial struct {
	Workload
	target     target.Target
	bucket     *target.Bucket
	signer     *wire.Signer
	objects    objects
	roundBytes int64
	nextObject int // the first that no round has used
}

func (t *trial) preload(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.Connections)
	for n := range t.preloaded {
		group.Go(func() error { return t.bucket.Put(ctx, t.objects.key(n), t.objects.content(n)) })
	}
	t.nextObject = t.preloaded
	return group.Wait()
}

func (t *trial) put(ctx context.Context, n int) (wire.Request, error) {
	return t.signer.Put(ctx, t.bucket.Path(t.objects.key(n)), t.objects.content(n))
}

func (t *trial) get(ctx context.Context, n int) (wire.Request, error) {
	return t.signer.Get(ctx, t.bucket.Path(t.objects.key(n)), wire.DigestOf(t.objects.content(n)))
}

// round plans a round, times it and checks what it did.
func (t *trial) round(ctx context.Context, duration time.Duration) (Round, error) {
	p, err := t.plan(ctx, t)
	if err != nil {
		return Round{}, err
	}
	round, err := drive(ctx, t.target.URL, t.Connections, p, duration)
	if err != nil || p.check == nil {
		return round, err
	}
	proofs, err := p.check(round.Requests)
	if err == nil {
		_, err = drive(ctx, t.target.URL, t.Connections, plan{requests: proofs}, MaxDuration)
	}
	if err != nil {
		return Round{}, fmt.Errorf("read back: %w", err)
	}
	return round, nil
}
