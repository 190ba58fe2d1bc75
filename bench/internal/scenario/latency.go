package scenario

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const stageTimeout = time.Hour

// stage is requests that are timed one at a time.
type stage struct {
	name     string
	server   *url.URL
	requests []wire.Request
	passes   int
}

func (r *run) timeStages(ctx context.Context, stages []stage) error {
	for _, s := range stages {
		times, err := timeEach(ctx, s.server, s.requests, s.passes)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		r.noteLatency(s.name, times)
	}
	return nil
}

// timeEach sends the requests in turn, and returns their latencies in order.
func timeEach(ctx context.Context, server *url.URL, requests []wire.Request, passes int) ([]time.Duration, error) {
	conn, err := wire.Dial(ctx, server, time.Now().Add(stageTimeout))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	times := make([]time.Duration, passes*len(requests))
	for i := range times {
		began := time.Now()
		err := conn.Do(&requests[i%len(requests)])
		if times[i] = time.Since(began); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
	}
	slices.Sort(times)
	return times, nil
}
