package workload

import (
	"context"
	"fmt"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
)

// trial is one workload on one target, in a bucket of its own.
type trial struct {
	Workload
	Options
	target     target.Target
	bucket     *target.Bucket
	signer     *wire.Signer
	objects    objects
	nextObject int // the first that no round has used
}

func (t *trial) preload(ctx context.Context) error {
	// SeaweedFS fails a crowd that arrives while it makes a new bucket's volumes. The key sorts first.
	if err := t.bucket.Put(ctx, "0", []byte("first")); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.Connections)
	for n := range t.preloaded {
		group.Go(func() error { return t.bucket.Put(ctx, t.objects.key(n), t.objects.content(n)) })
	}
	t.nextObject = t.preloaded
	return group.Wait()
}

// warm reads every object once, since a server may write past the page cache.
func (t *trial) warm(ctx context.Context) error {
	if t.Name == Cold || t.preloaded == 0 {
		return nil
	}
	p, err := planGets(ctx, t)
	if p.replay = false; err == nil {
		_, err = drive(ctx, t.target.URL, t.Connections, p, MaxDuration)
	}
	return err
}

func (t *trial) path(n int) string { return t.bucket.Path(t.objects.key(n)) }

func (t *trial) put(ctx context.Context, n int) (wire.Request, error) {
	return t.signer.Put(ctx, t.path(n), t.objects.content(n))
}

func (t *trial) get(ctx context.Context, n int) (wire.Request, error) {
	return t.signer.Get(ctx, t.path(n), wire.DigestOf(t.objects.content(n)))
}

// round plans a round, times it and checks what it did.
func (t *trial) round(ctx context.Context, warmUp bool) (Round, error) {
	p, err := t.plan(ctx, t)
	if err != nil {
		return Round{}, err
	}
	syscall.Sync() // or one server's unsynced writes reach the disk on the next one's time
	round, err := Observe(t.target.Daemon, func() (Round, error) {
		return drive(ctx, t.target.URL, t.Connections, p, t.Length(warmUp))
	})
	if err != nil || p.check == nil {
		return round, err
	}
	sample := min(round.Requests, checkedEach)
	proofs, err := signEach(sample, func(i int) (wire.Request, error) { return p.check(round.Requests - 1 - i*round.Requests/sample) })
	if err == nil {
		_, err = drive(ctx, t.target.URL, t.Connections, plan{requests: proofs}, MaxDuration)
	}
	if err != nil {
		return Round{}, fmt.Errorf("read back: %w", err)
	}
	return round, nil
}
