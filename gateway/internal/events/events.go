// Package events delivers what the buckets' notification rules have recorded.
//
// Each queue of the outbox has a courier of its own, so a slow target holds up
// only itself. A courier removes an event after its target has accepted it, by
// a conditional commit. In a cluster one node at a time has the couriers; a
// change of leader can repeat a delivery, but not lose one.
package events

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/dialer"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/secret"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	roundSize = 16 // deliveries in flight for one rule

	deliveryTime = 30 * time.Second
	firstBackoff = time.Second // and twice as long after each further failure
	maxBackoff   = 5 * time.Minute

	// maxDepth ends a chain of scripts whose writes set each other off. It is
	// low because a chain can also widen at every step.
	maxDepth = 8
)

// Scripts is what a Service needs of the script runtime.
type Scripts interface {
	invoke.Scripts
	Get(ctx context.Context, name string) (functions.Script, error)
}

// Config is what a Service needs.
type Config struct {
	Blobs   *blobstore.Store
	Meta    *kvstore.Store
	Secrets *secret.Box
	Scripts Scripts
	Dialer  *dialer.Dialer // makes every connection to a webhook
	Log     *slog.Logger
}

// Service vets targets, holds the webhooks' secrets and delivers.
type Service struct {
	Config
	outbox    outbox.Outbox
	transport *http.Transport
	turns     turns

	delivered, failed, discarded atomic.Int64
}

// New returns a Service that delivers nothing until it is run.
func New(c Config) *Service {
	return &Service{Config: c, outbox: c.Blobs.Outbox(), transport: newTransport(c.Dialer), turns: turns{all: semaphore.NewWeighted(maxRounds)}}
}

// Stats counts events. All but Backlog are since the Service was made.
type Stats struct {
	Backlog, Delivered, Discarded int64
	Failed                        int64 // attempts
}

// Stats reads one counter for each rule that has had events lately.
func (s *Service) Stats(ctx context.Context) (Stats, error) {
	backlog, err := s.outbox.Backlog(ctx)
	return Stats{Backlog: backlog, Delivered: s.delivered.Load(), Discarded: s.discarded.Load(), Failed: s.failed.Load()}, err
}

// Purge discards what waits in a queue, and says so in the log.
func (s *Service) Purge(ctx context.Context, bucket string, q outbox.Queue, reason string) (int64, error) {
	purged, err := s.outbox.Purge(ctx, q)
	if s.discarded.Add(purged); purged > 0 {
		s.Log.Warn("events were discarded", "bucket", bucket, "rule", q.Rule, "events", purged, "reason", reason)
	}
	return purged, err
}
