package expiry

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/blobstore"
)

func (s *Sweeper) abortUploads(ctx context.Context, b *blobstore.Bucket) error {
	var after, afterID string
	for {
		page, err := s.blobs.ListUploads(ctx, b, s.listing(b, "", after), afterID)
		if err != nil {
			return err
		}
		for _, u := range page.Uploads {
			if err := s.unlessLocal(b, u.Key, s.abortIfDue(ctx, b, u)); err != nil {
				return err
			}
		}
		if err := s.rest(ctx, len(page.Uploads)); err != nil || !page.Truncated {
			return err
		}
		after, afterID = page.Next, page.NextID
	}
}

func (s *Sweeper) abortIfDue(ctx context.Context, b *blobstore.Bucket, u *blobstore.Upload) error {
	b, err := s.fresh(ctx, b)
	if err != nil || !b.Config.Lifecycle.Upload(u.Key, u.Created).Reached(s.blobs.Now()) {
		return err
	}
	if err := s.blobs.AbortUpload(ctx, b, u); !errors.Is(err, blobstore.ErrNoUpload) {
		return err
	}
	return nil
}
