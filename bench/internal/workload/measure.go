package workload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	// MaxDuration keeps a round well inside the life of its signatures.
	MaxDuration = 5 * time.Minute

	warmUpShare    = 5 // the warm-up is this many times shorter than a round
	cleanUpTimeout = 10 * time.Minute
)

// Options bound a measurement.
type Options struct {
	Rounds     int
	Duration   time.Duration // of a round
	RoundBytes int64         // the most that a round writes, beyond one object a connection
	Progress   io.Writer
}

// Measure returns the rounds of each target. Targets take turns round by round,
// and a different one goes first each time, so that a machine whose speed drifts
// favours none of them.
func (w Workload) Measure(ctx context.Context, targets []target.Target, o Options) (rounds [][]Round, err error) {
	var trials []*trial
	defer func() { err = errors.Join(err, cleanUp(ctx, trials)) }()

	series := newObjects(w.ObjectBytes)
	for _, on := range targets {
		t := &trial{Workload: w, target: on, objects: series, roundBytes: o.RoundBytes}
		t.signer = wire.NewSigner(on.URL.String(), on.Region, on.Credentials)
		if t.bucket, err = on.NewBucket(ctx); err != nil {
			return nil, t.failed(err)
		}
		trials = append(trials, t)
		if err := t.preload(ctx); err != nil {
			return nil, t.failed(err)
		}
		if _, err := t.round(ctx, o.Duration/warmUpShare); err != nil {
			return nil, t.failed(err)
		}
	}
	return interleave(ctx, trials, o)
}

func interleave(ctx context.Context, trials []*trial, o Options) ([][]Round, error) {
	rounds := make([][]Round, len(trials))
	for r := range o.Rounds {
		for turn := range trials {
			i := (r + turn) % len(trials)
			t := trials[i]
			round, err := t.round(ctx, o.Duration)
			if err != nil {
				return nil, t.failed(err)
			}
			fmt.Fprintf(o.Progress, "%s on %s, round %d of %d: %.1f requests a second\n", t.Name, t.target.Name, r+1, o.Rounds, round.Rate())
			rounds[i] = append(rounds[i], round)
		}
	}
	return rounds, nil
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
