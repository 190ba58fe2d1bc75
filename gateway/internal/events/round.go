package events

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

// orphanRounds may fail in a row before the events of a rule that is gone are given up.
const orphanRounds = 8

var (
	errNotTried = errors.New("an earlier event for the same key failed")
	errLoop     = fmt.Errorf("the event was discarded, as it came of a chain of %d scripts' writes", maxDepth)
)

// round delivers some events, and records how each fared.
func (c *courier) round(ctx context.Context, events []*outbox.Event) error {
	if i := slices.IndexFunc(events, func(e *outbox.Event) bool { return e.Damage != nil }); i >= 0 {
		return c.discard(ctx, events[i])
	}
	bucket := events[0].Bucket
	target, err := c.target(ctx, bucket)
	if err != nil {
		return err
	}
	release, err := c.turns.take(ctx, events[0].Owner)
	if err != nil {
		return err
	}
	results := c.deliverAll(ctx, target, events)
	release()

	s := c.judge(ctx, events, results)
	if err := c.settle(ctx, s); err != nil {
		return err
	}
	c.bookmark = events[len(events)-1]
	if c.futile++; len(s.Done) > 0 {
		c.futile = 0
	}
	if target == "" && c.futile >= orphanRounds {
		_, err = c.Purge(ctx, bucket, c.queue, "their rule is gone, and their target keeps failing")
	} else if c.futile > 0 {
		pause.For(ctx, rest)
	}
	return err
}

// discard gives up a damaged event, which would hold up its queue for good.
func (c *courier) discard(ctx context.Context, e *outbox.Event) error {
	failure := &outbox.Failure{Time: c.Blobs.Now(), Message: "an event was discarded: " + e.Damage.Error()}
	err := c.settle(ctx, outbox.Settlement{Done: []*outbox.Event{e}, Failure: failure})
	if err == nil {
		c.discarded.Add(1)
		c.Log.Error("a damaged event was discarded", "rule", c.queue.Rule, "error", e.Damage)
	}
	return err
}

// target returns where the queue's rule leads now, or "" if it or its bucket is gone.
func (c *courier) target(ctx context.Context, bucket string) (notify.Target, error) {
	b, err := c.Blobs.Bucket(ctx, bucket)
	if errors.Is(err, blobstore.ErrNoBucket) || err == nil && b.ID != c.queue.Bucket {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	rule, _ := notify.Find(b.Config.Notify, c.queue.Rule)
	return rule.Target, nil
}

// deliverAll sends the events of different keys at once, and those of one key in turn.
func (c *courier) deliverAll(ctx context.Context, target notify.Target, events []*outbox.Event) []error {
	results, byKey := make([]error, len(events)), map[string][]int{}
	for i, e := range events {
		results[i], byKey[e.Key] = errNotTried, append(byKey[e.Key], i)
	}
	var sending sync.WaitGroup
	for _, positions := range byKey {
		sending.Go(func() {
			for _, i := range positions {
				if results[i] = c.deliver(ctx, c.queue, target, events[i]); results[i] != nil && !errors.Is(results[i], errLoop) {
					return
				}
			}
		})
	}
	sending.Wait()
	return results
}

func (c *courier) judge(ctx context.Context, events []*outbox.Event, results []error) outbox.Settlement {
	now, s := c.Blobs.Now(), outbox.Settlement{Retries: map[*outbox.Event]time.Time{}}
	again := map[string]time.Time{} // by key: events that failed together stay together, and so in order
	for i, e := range events {
		err := results[i]
		switch {
		case err == nil:
			c.delivered.Add(1)
			s.Done = append(s.Done, e)
			continue
		case ctx.Err() != nil:
			continue
		case errors.Is(err, errNotTried):
			s.Retries[e] = again[e.Key]
			continue
		case errors.Is(err, errLoop):
			c.discarded.Add(1)
			c.Log.Warn("an event was discarded to end a loop", "bucket", e.Bucket, "rule", c.queue.Rule, "key", e.Key, "depth", e.Depth)
			s.Done = append(s.Done, e)
		default:
			c.failed.Add(1)
			c.warn("an event could not be delivered, and will be sent again", "bucket", e.Bucket, "key", e.Key, "attempts", e.Attempts+1, "error", err)
			again[e.Key] = now.Add(backoff(e.Attempts))
			s.Retries[e] = again[e.Key]
		}
		s.Failure = &outbox.Failure{Time: now, Message: fmt.Sprintf("%.300v", err), Private: errors.Is(err, invoke.ErrFailed)}
	}
	return s
}

// settle keeps trying while the store takes no writes, or the same events would be sent over and over.
func (c *courier) settle(ctx context.Context, s outbox.Settlement) error {
	for {
		err := c.outbox.Settle(context.WithoutCancel(ctx), c.queue, s)
		if err == nil || errors.Is(err, kvstore.ErrConflict) || !pause.For(ctx, rest) {
			return err
		}
		c.warn("the outcome of deliveries cannot be recorded", "error", err)
	}
}

// backoff is up to a quarter short, so that what failed together spreads out.
func backoff(failures int) time.Duration {
	d := min(firstBackoff<<min(failures, 16), maxBackoff)
	return d - rand.N(d/4)
}
