package edge

import (
	"context"
	"math"
	"sync/atomic"
	"time"
)

// looksPerLimit is how often a watchdog looks within its limit, and so how late it can be.
const looksPerLimit = 16

// watchdog ends a request that has moved nothing for too long: a client that has
// left is noticed only by reading or writing. It looks at intervals, so that a
// request costs it no timer.
type watchdog struct {
	quiet atomic.Int32 // 0 between requests, and otherwise 1 + the looks since anything moved
	timer *time.Timer
}

// startWatchdog has w call abandon when it must, until ctx ends.
func (w *watchdog) startWatchdog(ctx context.Context, limit time.Duration, abandon func()) {
	w.timer = time.AfterFunc(math.MaxInt64, func() {
		switch quiet := w.quiet.Load(); {
		case quiet > looksPerLimit:
			abandon()
		case quiet > 0:
			w.quiet.CompareAndSwap(quiet, quiet+1)
		}
		if ctx.Err() == nil {
			w.timer.Reset(limit / looksPerLimit)
		}
	})
	w.timer.Reset(limit / looksPerLimit) // only now may it read w.timer
	context.AfterFunc(ctx, func() { w.timer.Stop() })
}

func (w *watchdog) watch()   { w.quiet.Store(1) }
func (w *watchdog) unwatch() { w.quiet.Store(0) }
