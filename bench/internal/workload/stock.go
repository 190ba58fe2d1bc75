package workload

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/bench/internal/target"
	"github.com/ledgestore/ledge/bench/internal/wire"
)

const maxStockTime = 24 * time.Hour // of one pass over the objects

// Stock is a bucket of numbered objects, for when their number matters and not
// the rate. Requests are signed as they are sent, so there can be any number.
type Stock struct {
	on          *target.Target // whose address changes when it is restarted
	bucket      *target.Bucket
	objects     objects
	connections int
	folders     int
}

// NewStock creates an empty bucket. Its objects are dealt into folders, unless that is 0.
func NewStock(ctx context.Context, on *target.Target, objectBytes, connections, folders int) (*Stock, error) {
	bucket, err := on.NewBucket(ctx)
	return &Stock{on: on, bucket: bucket, objects: newObjects(objectBytes), connections: connections, folders: folders}, err
}

func (s *Stock) key(n int) string {
	if s.folders == 0 {
		return s.objects.key(n)
	}
	return fmt.Sprintf("%03d/%s", n%s.folders, s.objects.key(n))
}

// Put stores the objects with these numbers.
func (s *Stock) Put(ctx context.Context, numbers []int) error {
	return s.each(ctx, numbers, func(signer *wire.Signer, path string, content []byte) (wire.Request, error) {
		return signer.Put(ctx, path, content)
	})
}

// Verify reads objects, and fails if any differs from what Put stored.
func (s *Stock) Verify(ctx context.Context, numbers []int) error {
	return s.each(ctx, numbers, func(signer *wire.Signer, path string, content []byte) (wire.Request, error) {
		return signer.Get(ctx, path, wire.DigestOf(content))
	})
}

// Delete deletes objects, each with a request of its own.
func (s *Stock) Delete(ctx context.Context, numbers []int) error {
	return s.each(ctx, numbers, func(signer *wire.Signer, path string, _ []byte) (wire.Request, error) {
		return signer.Delete(ctx, path)
	})
}

func (s *Stock) each(ctx context.Context, numbers []int, sign func(*wire.Signer, string, []byte) (wire.Request, error)) error {
	signer := signerFor(s.on)
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range s.connections {
		group.Go(func() error {
			conn, err := wire.Dial(ctx, s.on.URL, time.Now().Add(maxStockTime))
			if err != nil {
				return err
			}
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			for i := taken.Add(1) - 1; i < int64(len(numbers)) && err == nil; i = taken.Add(1) - 1 {
				var request wire.Request
				if request, err = sign(signer, s.bucket.Path(s.key(numbers[i])), s.objects.content(numbers[i])); err == nil {
					err = conn.Do(&request)
				}
			}
			return err
		})
	}
	return group.Wait()
}
