package workload

import (
	"context"
	"net/url"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

// stallTimeout is how long a request may outlast its round.
const stallTimeout = 2 * time.Minute

// drive keeps each connection busy with one request at a time. Requests in
// flight when the time is up are finished and counted, with the time they take.
func drive(ctx context.Context, endpoint *url.URL, connections int, p plan, duration time.Duration) (Round, error) {
	conns := make([]*wire.Conn, connections)
	for i := range conns {
		conn, err := wire.Dial(ctx, endpoint, time.Now().Add(duration+stallTimeout))
		if err != nil {
			return Round{}, err
		}
		defer conn.Close()
		conns[i] = conn
	}
	runtime.GC() // or signing's garbage is collected on the server's time

	var taken atomic.Int64
	latencies := make([][]time.Duration, connections)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for i, conn := range conns {
		group.Go(func() (err error) {
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			latencies[i], err = p.send(conn, &taken, start.Add(duration))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Round{}, err
	}
	return summarize(time.Since(start), slices.Concat(latencies...)), nil
}

// send takes the plan's next request until end, and returns how long each took.
func (p plan) send(conn *wire.Conn, taken *atomic.Int64, end time.Time) ([]time.Duration, error) {
	var latencies []time.Duration
	for began := time.Now(); ; {
		n := int(taken.Add(1) - 1)
		if n >= len(p.requests) && !p.replay {
			return latencies, nil
		}
		if err := conn.Do(&p.requests[n%len(p.requests)]); err != nil {
			return nil, err
		}
		now := time.Now()
		latencies = append(latencies, now.Sub(began))
		if began = now; now.After(end) {
			return latencies, nil
		}
	}
}

func summarize(elapsed time.Duration, latencies []time.Duration) Round {
	slices.Sort(latencies)
	percentile := func(p int) time.Duration { return latencies[(len(latencies)*p+99)/100-1] }
	return Round{Requests: len(latencies), Elapsed: elapsed, P50: percentile(50), P99: percentile(99)}
}
