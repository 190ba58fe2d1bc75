package workload

import (
	"fmt"
	"io"
	"time"

	"github.com/ledgestore/ledge/bench/internal/target"
)

const (
	// MaxDuration keeps a round well inside the life of its signatures.
	MaxDuration = 5 * time.Minute

	warmUpShare = 5 // the warm-up is this many times shorter than a round
)

// Round is the outcome of one timed stretch on one target.
type Round struct {
	Requests int
	Elapsed  time.Duration
	P50, P99 time.Duration

	// Of the server, or zero where it cannot be seen.
	CPU  time.Duration
	Peak target.Memory
}

// Rate returns requests a second.
func (r Round) Rate() float64 { return float64(r.Requests) / r.Elapsed.Seconds() }

// Observe adds to a round what it cost the server, which may be nil.
func Observe(server *target.Daemon, run func() (Round, error)) (Round, error) {
	if server == nil {
		return run()
	}
	process := server.Process()
	before, unseen := process.FamilyCPU()
	if unseen != nil {
		return run()
	}
	finish := process.Watch()
	round, err := run()
	after, _ := process.FamilyCPU() // a server that has gone fails the round
	round.Peak, _ = finish()
	round.CPU = after - before
	return round, err
}

// Options bound a measurement.
type Options struct {
	Rounds     int
	Duration   time.Duration // of a round
	RoundBytes int64         // the most that a round writes, beyond one object a connection
	Progress   io.Writer

	// Loaded, if set, is called once every target holds its objects.
	Loaded func() error
}

// Length returns how long a round or a warm-up lasts.
func (o Options) Length(warmUp bool) time.Duration {
	if warmUp {
		return o.Duration / warmUpShare
	}
	return o.Duration
}

// Interleave warms each target up, and returns its rounds. Targets take turns, and
// a different one goes first each time, so that a machine whose speed drifts favours none.
func (o Options) Interleave(workload string, targets []string, run func(i int, warmUp bool) (Round, error)) ([][]Round, error) {
	rounds := make([][]Round, len(targets))
	for r := range 1 + o.Rounds {
		for turn := range targets {
			i := (r + turn) % len(targets)
			round, err := run(i, r == 0)
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", workload, targets[i], err)
			}
			if r > 0 {
				fmt.Fprintf(o.Progress, "%s on %s, round %d of %d: %.1f requests a second\n", workload, targets[i], r, o.Rounds, round.Rate())
				rounds[i] = append(rounds[i], round)
			}
		}
	}
	return rounds, nil
}
