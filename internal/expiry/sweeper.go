// Package expiry carries out buckets' lifecycle rules.
//
// Rules fall due at midnight UTC, so each bucket gets one pass a day, and one
// more whenever its rules change. A pass reads listings, which are out of date
// by the time that it acts. So each delete is judged a second time inside its
// own commit, against the rules and the versions that stand then.
package expiry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/pause"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	pollInterval = 10 * time.Second       // between looks for a pass that is due
	entryRest    = 100 * time.Microsecond // for each entry listed: 10,000 a second at most
	turnPages    = 10                     // after which a bucket saves its place and lets the others go
	maxDeletes   = 16                     // in flight, so that they share syncs
)

// Sweeper expires versions and uploads, by the store's clock.
type Sweeper struct {
	blobs *blobstore.Store
	meta  *kvstore.Store
	log   *slog.Logger

	pageSize int
	rest     func(ctx context.Context, entries int) error
}

// New returns a Sweeper, which does nothing until it is run.
func New(blobs *blobstore.Store, meta *kvstore.Store, log *slog.Logger) *Sweeper {
	return &Sweeper{
		blobs: blobs, meta: meta, log: log, pageSize: blobstore.MaxPageSize,
		rest: func(ctx context.Context, entries int) error {
			pause.For(ctx, time.Duration(entries)*entryRest)
			return ctx.Err()
		},
	}
}

// Start sweeps in the background, on one node of a cluster at a time. Call stop,
// which waits, before the store closes.
func (s *Sweeper) Start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.meta.Lead(ctx, "lifecycle", s.run)
	}()
	return func() {
		cancel()
		<-done
	}
}

func (s *Sweeper) run(ctx context.Context) {
	for failing := false; pause.For(ctx, pollInterval); {
		err := s.Sweep(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("lifecycle is held up", "cause", err)
		}
		failing = err != nil
	}
}

// Sweep finishes every pass that is due. Buckets take turns, and one that
// fails does not hold up the rest.
func (s *Sweeper) Sweep(ctx context.Context) error {
	failed := map[uint64]bool{}
	var buckets []*blobstore.Bucket
	var all, err error
	for more := true; more; {
		if buckets, err = s.blobs.Buckets(ctx); err != nil {
			return errors.Join(all, err)
		}
		more = false
		for _, b := range buckets {
			if b.Config.Lifecycle == nil || failed[b.ID] {
				continue
			}
			done, err := s.turn(ctx, b)
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case errors.Is(err, blobstore.ErrNoBucket):
			case err != nil:
				failed[b.ID], all = true, errors.Join(all, fmt.Errorf("bucket %s: %w", b.Name, err))
			case !done:
				more = true
			}
		}
	}
	return errors.Join(all, s.forgetOthers(ctx, buckets))
}

// turn takes a bucket's pass a little further.
func (s *Sweeper) turn(ctx context.Context, b *blobstore.Bucket) (done bool, err error) {
	p, err := s.resume(ctx, b)
	if err != nil || p.Done {
		return true, err
	}
	if p.After == "" { // the pass is new
		if err := s.abortUploads(ctx, b); err != nil {
			return false, err
		}
	}
	if p.After, p.Done, err = s.walk(ctx, b, p.After); err != nil {
		return false, err
	}
	return p.Done, s.save(ctx, b, p)
}

// fresh returns b with the rules that it has now.
func (s *Sweeper) fresh(ctx context.Context, b *blobstore.Bucket) (*blobstore.Bucket, error) {
	current, err := s.blobs.Bucket(ctx, b.Name)
	if err == nil && current.ID != b.ID {
		return nil, blobstore.ErrNoBucket
	}
	return current, err
}

// listing asks for a page that leaves out damaged records. That can only delay
// the versions beneath one, which then seem to have fewer and later successors.
func (s *Sweeper) listing(b *blobstore.Bucket, prefix, after string) blobstore.ListOptions {
	return blobstore.ListOptions{Prefix: prefix, After: after, Limit: s.pageSize, Damaged: func(key string, err error) { s.skip(b, key, err) }}
}

// unlessLocal logs and drops a failure that need not stop the rest of a pass.
// The next pass tries again.
func (s *Sweeper) unlessLocal(b *blobstore.Bucket, key string, err error) error {
	if errors.Is(err, blobstore.ErrContended) || errors.Is(err, blobstore.ErrCorrupt) || errors.Is(err, blobstore.ErrNoSpace) {
		s.skip(b, key, err)
		return nil
	}
	return err
}

func (s *Sweeper) skip(b *blobstore.Bucket, key string, cause error) {
	s.log.Warn("lifecycle skipped a key", "bucket", b.Name, "key", key, "cause", cause)
}
