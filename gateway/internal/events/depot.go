package events

import (
	"context"
	"sync"

	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/pause"
)

// Run delivers until ctx ends, whenever this node is the one that leads. What is
// in flight when it stops is sent again later.
func (s *Service) Run(ctx context.Context) {
	defer s.transport.CloseIdleConnections()
	s.Meta.Lead(ctx, "events", func(leading context.Context) {
		// The fence stays out of ctx, or it would bind all that a target's script goes on to do.
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(leading, cancel)()
		(&depot{Service: s, couriers: map[outbox.Queue]*courier{}}).run(ctx)
	})
}

// depot keeps one courier for each queue that is in use.
type depot struct {
	*Service
	running sync.WaitGroup

	mu       sync.Mutex
	couriers map[outbox.Queue]*courier
}

func (d *depot) run(ctx context.Context) {
	defer d.running.Wait()
	missed := make(chan struct{}, 1)
	defer d.outbox.Watch(func(q outbox.Queue) { d.wake(ctx, q) })()
	defer d.Meta.WatchGaps(func() { nudge(missed) })()
	for failing := false; ctx.Err() == nil; {
		err := d.outbox.Each(ctx, func(q outbox.Queue, _ int64) { d.wake(ctx, q) })
		if err != nil && !failing && ctx.Err() == nil {
			d.Log.Warn("the queues of events cannot be read", "error", err)
		}
		if failing = err != nil; failing {
			pause.For(ctx, rest)
			continue
		}
		select {
		case <-ctx.Done():
		case <-missed:
		}
	}
}

func (d *depot) wake(ctx context.Context, q outbox.Queue) {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := d.couriers[q]
	if c == nil {
		c = &courier{Service: d.Service, queue: q, news: make(chan struct{}, 1)}
		d.couriers[q] = c
		d.running.Go(func() {
			c.run(ctx)
			d.dismiss(ctx, q)
		})
	}
	nudge(c.news)
}

// dismiss forgets a courier that has left, and replaces it if an event came just then.
func (d *depot) dismiss(ctx context.Context, q outbox.Queue) {
	d.mu.Lock()
	delete(d.couriers, q)
	d.mu.Unlock()
	if waiting, err := d.outbox.Count(ctx, q); ctx.Err() == nil && (waiting > 0 || err != nil) {
		d.wake(ctx, q)
	}
}

func nudge(news chan<- struct{}) {
	select {
	case news <- struct{}{}:
	default:
	}
}
