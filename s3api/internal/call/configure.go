package call

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
)

// Configure changes the bucket's configuration, and gives answer if that worked.
func (c *Call) Configure(ctx context.Context, answer *web.Response, edit func(*blobstore.BucketConfig)) (*web.Response, error) {
	err := c.Session.Store().Configure(ctx, c.Session.Bucket, func(config *blobstore.BucketConfig) error {
		edit(config)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}
