package importer

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/s3client"
)

// Limits of a run.
const (
	DefaultParallel = 16
	MaxParallel     = 128 // objects at once

	maxFailuresInARow = 100 // then the fault is not the objects'
)

// Run is an import of all that a source holds.
type Run struct {
	importer *Importer
	copier   copier
	tally    tally
	done     chan struct{}
	err      error
}

// Start begins a run, which ends with ctx. It copies parallel objects at once.
func (im *Importer) Start(ctx context.Context, b *blobstore.Bucket, from Source, parallel int) (*Run, error) {
	source, err := s3client.Open(from.Location)
	if err != nil {
		return nil, err
	}
	if b, err = im.blobs.BeginImport(ctx, b); err != nil {
		return nil, err
	}
	if err := im.enter(); err != nil {
		return nil, err
	}
	r := &Run{importer: im, done: make(chan struct{})}
	r.copier = copier{blobs: im.blobs, bucket: b, source: source, ignoreETags: from.IgnoreETags}
	go func() {
		defer im.working.Done()
		defer close(r.done)
		defer source.Close()
		r.err = r.run(ctx, from.Prefix, parallel)
		p := r.Progress()
		im.log.Info("import ended", "bucket", b.Name, "source", from.String(), "copied", p.Copied, "failed", p.Failed, "error", r.err)
	}()
	return r, nil
}

// Done is closed when the run has ended.
func (r *Run) Done() <-chan struct{} { return r.done }

// Err waits for the run, and returns why it did not get through the source, if it did not.
func (r *Run) Err() error {
	<-r.done
	return r.err
}

// Progress returns how far the run has come.
func (r *Run) Progress() Progress {
	p := r.tally.snapshot()
	p.TagsRefused = r.copier.source.TagsRefused()
	return p
}

func (r *Run) run(ctx context.Context, prefix string, parallel int) error {
	var counting sync.WaitGroup
	defer counting.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(r.importer.life, func() { cancel(errStopped) })()
	counting.Go(func() { r.count(ctx, prefix) })

	var group errgroup.Group
	group.SetLimit(parallel)
	err := r.copier.source.Walk(ctx, prefix, func(entry s3client.Entry) error {
		group.Go(func() error {
			if err := r.take(ctx, entry); err != nil {
				cancel(err)
			}
			return nil
		})
		return ctx.Err()
	})
	_ = group.Wait() // a failure is ctx's cause
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// count lists the source a second time, ahead of the copies, so that there is a
// total to show without holding the keys in memory.
func (r *Run) count(ctx context.Context, prefix string) {
	_ = r.copier.source.Walk(ctx, prefix, func(entry s3client.Entry) error { // the other listing reports failures
		r.tally.found(entry.Size)
		return nil
	})
}

// take imports one object. It fails only if no other could succeed.
func (r *Run) take(ctx context.Context, entry s3client.Entry) error {
	c := r.copier
	c.received = new(atomic.Int64)
	r.tally.begin(c.received, entry.Size)
	result, err := c.settled(ctx, entry)
	switch {
	case result == 0 && err == nil:
		result, err = r.importer.once(ctx, c.bucket, entry.Key, func() (outcome, error) { return c.copy(ctx, entry.Key) })
		if result == absent {
			err = c.confirmGone(ctx, entry.Key)
		}
	case (result == kept || result == deleted) && partsOf(entry.ETag) > 0:
		err = c.abandon(ctx, entry.Key)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if r.tally.end(c.received, entry.Key, result, err) >= maxFailuresInARow {
		return fmt.Errorf("%d objects in a row failed, the last because: %w", maxFailuresInARow, err)
	}
	if isAny(err, blobstore.ErrNoBucket, blobstore.ErrImportEnded, blobstore.ErrQuota, blobstore.ErrNoSpace, blobstore.ErrReadOnly) {
		return err
	}
	return nil
}
