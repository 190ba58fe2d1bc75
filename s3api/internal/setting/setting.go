// Package setting serves the settings of a bucket that say how it keeps its
// objects: versioning, encryption, lifecycle, notifications and tags.
package setting

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
)

// apply changes the bucket's configuration, and gives answer if that worked.
func apply(ctx context.Context, c *call.Call, answer *web.Response, edit func(*blobstore.BucketConfig)) (*web.Response, error) {
	err := c.Session.Store().Configure(ctx, c.Session.Bucket, func(config *blobstore.BucketConfig) error {
		edit(config)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}
