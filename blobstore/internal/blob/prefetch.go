package blob

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// maxPrefetches bounds the reads of one prefetch, which go to the database together.
const maxPrefetches = 256

// prefetch caches the records of the parts that a range touches, and of their
// segments. In a cluster each is a round trip, and there can be thousands.
func (s *Store) prefetch(ctx context.Context, parts []Part, offset, length int64) {
	if s.cluster == nil || len(parts) < 2 {
		return
	}
	reads, group := errgroup.WithContext(s.asKnown(ctx))
	reads.SetLimit(maxPrefetches)
	var end int64
	for _, part := range parts {
		if end-offset >= length || group.Err() != nil {
			break
		}
		if end += part.Size; end <= offset {
			continue
		}
		reads.Go(func() error {
			r, err := s.load(group, part.Blob)
			if err == nil {
				_, err = s.loadSegment(group, r.segment)
			}
			return err
		})
	}
	_ = reads.Wait() // whoever needs a record meets the same error
}
