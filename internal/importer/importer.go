// Package importer copies objects into buckets from other S3 services: all of
// them in a run, or each when it is first asked for.
//
// It keeps no progress of its own. blobstore records with each copy what it is a
// copy of, and refuses one that would undo a local change, so any import can be
// stopped, repeated, or run beside another.
package importer

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/secret"
)

// errStopped ends the imports of a server that is shutting down.
var errStopped = errors.New("the server is shutting down")

// Importer is safe for concurrent use.
type Importer struct {
	blobs   *blobstore.Store
	secrets *secret.Box
	log     *slog.Logger

	life    context.Context
	end     context.CancelFunc
	flights singleflight.Group // only spares the source: commits decide what is stored
	working sync.WaitGroup

	mu      sync.Mutex
	demands map[uint64]*demand // by bucket
}

// New returns an Importer, which must be closed before the store is.
func New(blobs *blobstore.Store, secrets *secret.Box, log *slog.Logger) *Importer {
	im := &Importer{blobs: blobs, secrets: secrets, log: log, demands: map[uint64]*demand{}}
	im.life, im.end = context.WithCancel(context.Background())
	return im
}

// Stop ends every copy and refuses new ones, so that no request waits on a source.
func (im *Importer) Stop() {
	im.mu.Lock()
	defer im.mu.Unlock()
	im.end()
}

// Close is Stop, and then waits.
func (im *Importer) Close() error {
	im.Stop()
	im.working.Wait()
	im.mu.Lock()
	defer im.mu.Unlock()
	for _, d := range im.demands {
		d.source.Close()
	}
	return nil
}

// enter counts work that Close must wait for. Call im.working.Done after it.
func (im *Importer) enter() error {
	im.mu.Lock()
	defer im.mu.Unlock()
	if im.life.Err() != nil {
		return errStopped
	}
	im.working.Add(1)
	return nil
}

// once runs work, or waits for the like work on the same key that is under way.
// The work goes on if ctx ends, so it must watch a context of its own.
func (im *Importer) once(ctx context.Context, b *blobstore.Bucket, key string, work func() (outcome, error)) (outcome, error) {
	for ctx.Err() == nil {
		flight := im.flights.DoChan(strconv.FormatUint(b.ID, 10)+"/"+key, func() (any, error) {
			if err := im.enter(); err != nil {
				return nil, err
			}
			defer im.working.Done()
			return work()
		})
		select {
		case <-ctx.Done():
		case landed := <-flight:
			if !errors.Is(landed.Err, context.Canceled) { // or else its run was given up, and ours takes over
				result, _ := landed.Val.(outcome)
				return result, landed.Err
			}
		}
	}
	return 0, context.Cause(ctx)
}
