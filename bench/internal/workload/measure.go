package workload

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
)

const cleanUpTimeout = 10 * time.Minute

// Entry is a workload and where it runs.
type Entry struct {
	Workload Workload
	Target   target.Target
}

// Compare returns the rounds of each entry. Their objects must be of one size.
func Compare(ctx context.Context, o Options, names []string, entries []Entry) (rounds [][]Round, err error) {
	var trials []*trial
	defer func() { err = errors.Join(err, cleanUp(ctx, trials)) }()

	series := newObjects(entries[0].Workload.objectBytes)
	for _, e := range entries {
		on := e.Target
		t := &trial{Workload: e.Workload, Options: o, target: on, objects: series}
		t.signer = signerFor(&on)
		if t.bucket, err = on.NewBucket(ctx); err != nil {
			return nil, t.failed(err)
		}
		trials = append(trials, t)
		if err := t.preload(ctx); err != nil {
			return nil, t.failed(err)
		}
	}
	if o.Loaded != nil {
		if err := o.Loaded(); err != nil {
			return nil, err
		}
	}
	for _, t := range trials {
		if err := t.warm(ctx); err != nil {
			return nil, t.failed(err)
		}
	}
	return o.Interleave(trials[0].Name, names, func(i int, warmUp bool) (Round, error) { return trials[i].round(ctx, warmUp) })
}

// cleanUp removes the buckets, even after an interrupt.
func cleanUp(ctx context.Context, trials []*trial) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	var errs []error
	for _, t := range trials {
		if err := t.bucket.Remove(ctx); err != nil {
			errs = append(errs, t.failed(err))
		}
	}
	return errors.Join(errs...)
}

func (t *trial) failed(err error) error {
	return fmt.Errorf("%s on %s: %w", t.Name, t.target.Name, err)
}
