package pipeline

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
)

// ErrSource means that a missing object may be at the bucket's import source,
// which could not supply it.
var ErrSource = errors.New("the object could not be fetched from the bucket's import source")

// Importer supplies what is missing from buckets that import on demand.
type Importer interface {
	// Fetch returns once key is stored, or is known not to be the source's to supply.
	Fetch(ctx context.Context, b *blobstore.Bucket, key string) error
}

func (s *Session) onDemand() bool {
	imported := s.Bucket.Config.Import
	return imported != nil && imported.OnDemand != nil && s.pipeline.importer != nil && s.call.Version == ""
}

// demand comes before whatever depends on the call's object, which is then
// served like any other. Only an authorized call may cost the source's egress.
func (s *Session) demand(ctx context.Context) error {
	if !s.onDemand() {
		return nil
	}
	return s.pipeline.importer.Fetch(ctx, s.Bucket, s.call.Key)
}

// demandForConditions lets a conditional write be judged by the source's object.
func (s *Session) demandForConditions(ctx context.Context) error {
	if s.call.Action != access.PutObject || !s.onDemand() || ConditionsOf(s.header()).onPut() == nil || !s.allowed(access.PutObject, s.call.Key) {
		return nil
	}
	return s.demand(ctx)
}
