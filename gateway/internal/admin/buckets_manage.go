package admin

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/usage"
)

func (a *API) createBucket(ctx context.Context, c call) (any, error) {
	var want adminapi.NewBucket
	if err := c.decode(&want, maxBodyBytes); err != nil {
		return nil, err
	}
	wish := c.wish(pipeline.Operation{Name: "CreateBucket", Action: access.CreateBucket, Class: usage.ClassA}, want.Name, nil)
	return a.perform(ctx, c, wish, func(ctx context.Context, _ call, s *pipeline.Session) (any, error) {
		if err := s.CreateBucket(ctx, blobstore.BucketConfig{}); err != nil {
			return nil, err
		}
		return a.describeBucket(s.Bucket, s.Bucket.Config), nil
	})
}

func (a *API) getBucket(ctx context.Context, c call) (any, error) {
	session, err := a.admit(ctx, c, access.ListBucket, c.names[0])
	if err != nil {
		return nil, err
	}
	return a.describeBucket(session.Bucket, session.Bucket.Config), nil
}

func (a *API) deleteBucket(ctx context.Context, c call) (any, error) {
	session, err := a.admit(ctx, c, access.DeleteBucket, c.names[0])
	if err != nil {
		return nil, err
	}
	return a.describeBucket(session.Bucket, session.Bucket.Config), a.Blobs.DeleteBucket(ctx, session.Bucket)
}

func (a *API) setVersioning(ctx context.Context, c call) (any, error) {
	var want adminapi.Versioning
	if err := c.decode(&want, maxBodyBytes); err != nil {
		return nil, err
	}
	if want.Enabled == nil {
		return nil, refuse(http.StatusBadRequest, `the request body needs "enabled": true or false`)
	}
	session, err := a.admit(ctx, c, access.PutBucketVersioning, c.names[0])
	if err != nil {
		return nil, err
	}
	return a.reconfigure(ctx, session.Bucket, func(config *blobstore.BucketConfig) error {
		if *want.Enabled {
			config.Versioning = blobstore.VersioningEnabled
		} else if config.Versioning == blobstore.VersioningEnabled {
			config.Versioning = blobstore.VersioningSuspended
		}
		return nil
	})
}
