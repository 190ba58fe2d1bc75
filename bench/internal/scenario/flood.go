package scenario

import (
	"context"
	"errors"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/bench/internal/wire"
)

const flooders = 16

// flood times PUTs alone, and then beside objects that rewrite their databases as fast as they can.
func (r *run) flood(ctx context.Context) error {
	put := func(stage string, numbers []int) error {
		began := time.Now()
		err := r.stock.Put(ctx, numbers)
		r.note(stage, float64(len(numbers))/time.Since(began).Seconds(), "a second")
		return err
	}
	half := r.objects / 2
	if err := errors.Join(r.deployObjects(ctx), put("PUTs alone", r.numbers[:half])); err != nil {
		return err
	}

	flooding, stop := context.WithCancel(ctx)
	defer stop()
	var written atomic.Int64
	begun, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- r.spread(flooding, flooders, math.MaxInt, func(conn *wire.Conn, n int) error {
			err := conn.Do(r.call("filled", "fill", "flooder-"+strconv.Itoa(n%flooders), 0))
			if written.Add(1) == flooders {
				close(begun)
			}
			return err
		})
	}()
	select {
	case <-begun:
	case err := <-ended:
		return err
	}
	began, before := time.Now(), written.Load()
	err := put("PUTs beside the flood", r.numbers[half:])
	r.note("the flood", float64(written.Load()-before)/time.Since(began).Seconds(), "MiB a second")
	stop()
	if cause := <-ended; !errors.Is(cause, context.Canceled) {
		return errors.Join(err, cause)
	}
	return err
}
