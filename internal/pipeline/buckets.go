package pipeline

import (
	"context"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/cors"
)

// CreateBucket creates the call's bucket, owned by the caller.
func (s *Session) CreateBucket(ctx context.Context, config blobstore.BucketConfig) (err error) {
	s.Bucket, err = s.Store().CreateBucketWith(ctx, s.call.Bucket, s.call.Caller.User, config)
	return err
}

// Buckets returns the buckets that are the caller's to use: all of them for root.
func (s *Session) Buckets(ctx context.Context) ([]*blobstore.Bucket, error) {
	all, err := s.Store().Buckets(ctx)
	c := s.call.Caller
	foreign := func(b *blobstore.Bucket) bool { return !c.Reaches(b.Name) || !c.Owns(b) && !c.Invited(b) }
	return slices.DeleteFunc(slices.Clone(all), foreign), err
}

// CORS returns a bucket's rules for other origins. It asks for no rights: a
// preflight carries no credentials, and a page must be able to read a refusal.
func (p *Pipeline) CORS(ctx context.Context, bucket string) ([]cors.Rule, error) {
	b, err := p.blobs.Bucket(ctx, bucket)
	if err != nil {
		return nil, err
	}
	return b.Config.CORS, nil
}
