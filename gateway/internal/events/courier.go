package events

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	// rest follows a round in which nothing went well, so that a dead target
	// costs the same whatever its backlog.
	rest = time.Second

	// lookBackEvery is how often a busy courier reads its queue from the start,
	// for events whose commits were overtaken.
	lookBackEvery = time.Second

	idleTime  = time.Hour // after which an empty queue is retired
	warnEvery = time.Minute
)

// courier empties one queue.
type courier struct {
	*Service
	queue outbox.Queue
	news  chan struct{} // the queue has changed

	bookmark   *outbox.Event // none before it is likely to be left
	lookedBack time.Time
	warned     time.Time
	futile     int // rounds in a row in which nothing was delivered
}

// run returns when ctx ends, or once it has retired the queue.
func (c *courier) run(ctx context.Context) {
	for ctx.Err() == nil {
		due, wait, err := c.next(ctx)
		switch {
		case err != nil:
		case len(due) > 0:
			err = c.round(ctx, due)
		case wait > 0:
			c.doze(ctx, wait)
		case c.doze(ctx, idleTime):
			if err = c.outbox.Retire(ctx, c.queue); err == nil {
				return
			}
		}
		if err != nil && !errors.Is(err, kvstore.ErrConflict) && ctx.Err() == nil {
			c.warn("a queue of events cannot be worked on", "error", err)
			pause.For(ctx, rest)
		}
	}
}

// next returns the events to deliver now, or else how long it is until there
// are any. An empty queue has neither.
func (c *courier) next(ctx context.Context) (due []*outbox.Event, wait time.Duration, err error) {
	if waiting, err := c.outbox.Count(ctx, c.queue); waiting == 0 || err != nil {
		return nil, 0, err
	}
	if c.bookmark != nil && time.Since(c.lookedBack) < lookBackEvery {
		if due, _, err = c.dueAfter(ctx, c.bookmark); len(due) > 0 || err != nil {
			return due, 0, err
		}
	}
	c.lookedBack = time.Now()
	return c.dueAfter(ctx, nil)
}

func (c *courier) dueAfter(ctx context.Context, after *outbox.Event) (due []*outbox.Event, wait time.Duration, err error) {
	events, err := c.outbox.Head(ctx, c.queue, after, roundSize)
	now := c.Blobs.Now()
	// No backoff is that long, so what is due much later was dated by a clock that has been set back.
	early := slices.IndexFunc(events, func(e *outbox.Event) bool { return e.Due.After(now) && e.Due.Sub(now) <= maxBackoff })
	if early < 0 {
		return events, 0, err
	}
	return events[:early], events[early].Due.Sub(now), err
}

// warn logs, unless it has done so lately.
func (c *courier) warn(message string, args ...any) {
	if time.Since(c.warned) >= warnEvery {
		c.warned = time.Now()
		c.Log.Warn(message, append([]any{"rule", c.queue.Rule}, args...)...)
	}
}

// doze reports whether all of d passed, without news or the end of ctx.
func (c *courier) doze(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-c.news:
	case <-ctx.Done():
	}
	return false
}
