package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const (
	rowsPerMiB = 16 // as the Worker's fill writes them
	wakes      = 30
	wakeGap    = 10 * time.Millisecond
	woken      = "true 65536"
)

// wake times the call that wakes an object and reads a row, for a small database and a large one.
func (r *run) wake(ctx context.Context) error {
	if err := r.deployObjects(ctx); err != nil {
		return err
	}
	sizes := []int{1, max(2, r.objects/rowsPerMiB)}
	for _, size := range sizes {
		err := r.spread(ctx, 1, size, func(conn *wire.Conn, n int) error {
			return conn.Do(r.call("filled", "fill", fmt.Sprint(size), n*rowsPerMiB))
		})
		if err != nil {
			return err
		}
	}
	for _, size := range sizes {
		if err := r.timeWakes(ctx, size); err != nil {
			return fmt.Errorf("wake %d MiB: %w", size, err)
		}
	}
	return nil
}

// timeWakes restarts the server, so that the first wake also starts the runners.
func (r *run) timeWakes(ctx context.Context, size int) error {
	if err := r.server.Restart(ctx); err != nil {
		return err
	}
	time.Sleep(startGap)
	peek, stop := r.call(woken, "peek", fmt.Sprint(size), 0), r.call("stopped", "stop", fmt.Sprint(size), 0)
	times := make([]time.Duration, 1+wakes)
	err := r.spread(ctx, 1, len(times), func(conn *wire.Conn, n int) error {
		time.Sleep(wakeGap)
		began := time.Now()
		err := conn.Do(peek)
		times[n] = time.Since(began)
		return errors.Join(err, conn.Do(stop))
	})
	if err != nil {
		return err
	}
	stage := fmt.Sprintf("wake with %d MiB", size)
	slices.Sort(times[1:])
	r.noteLatency(stage, times[1:])
	r.note(stage+", and start the runners", times[0].Seconds()*1000, "ms")
	return nil
}
