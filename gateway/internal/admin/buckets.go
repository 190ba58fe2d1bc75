package admin

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/adminapi"
)

func (a *API) listBuckets(ctx context.Context, c call) (any, error) {
	session, err := a.admit(ctx, c, access.ListAllMyBuckets, "")
	if err != nil {
		return nil, err
	}
	buckets, err := session.Buckets(ctx)
	if err != nil {
		return nil, err
	}
	list := make([]adminapi.Bucket, len(buckets))
	for i, b := range buckets {
		list[i] = a.describeBucket(b, b.Config)
	}
	return list, nil
}

func (a *API) setPublic(ctx context.Context, c call) (any, error) {
	var v adminapi.Visibility
	if err := c.decode(&v, maxBodyBytes); err != nil {
		return nil, err
	}
	if v.Public == nil {
		return nil, refuse(http.StatusBadRequest, `the request body needs "public": true or false`)
	}
	session, err := a.admit(ctx, c, access.PutBucketPolicy, c.names[0])
	if err != nil {
		return nil, err
	}
	return a.reconfigure(ctx, session.Bucket, func(config *blobstore.BucketConfig) error {
		if *v.Public && config.Access.Blocked().BlockPublicPolicy {
			return refuse(http.StatusForbidden, "the bucket's public access block has BlockPublicPolicy set")
		}
		config.Public = *v.Public
		return nil
	})
}

func (a *API) configure(ctx context.Context, name string, change func(*blobstore.BucketConfig) error) (result adminapi.Bucket, err error) {
	b, err := a.bucket(ctx, name)
	if err != nil {
		return result, err
	}
	return a.reconfigure(ctx, b, change)
}

// reconfigure changes a bucket's settings and returns them.
func (a *API) reconfigure(ctx context.Context, b *blobstore.Bucket, change func(*blobstore.BucketConfig) error) (result adminapi.Bucket, err error) {
	err = a.Blobs.Configure(ctx, b, func(config *blobstore.BucketConfig) error {
		err := change(config)
		result = a.describeBucket(b, *config)
		return err
	})
	if err == nil {
		a.Log.Info("bucket configured", "bucket", b.Name, "public", result.Public, "script", result.Script, "anonymous", result.Anonymous)
	}
	return result, err
}

func (a *API) bucket(ctx context.Context, name string) (*blobstore.Bucket, error) {
	b, err := a.Blobs.Bucket(ctx, name)
	if errors.Is(err, blobstore.ErrNoBucket) {
		return nil, noBucket(name)
	}
	return b, err
}

func noBucket(name string) error {
	return refuse(http.StatusNotFound, "there is no bucket named %.80q", name)
}

func (a *API) describeBucket(b *blobstore.Bucket, config blobstore.BucketConfig) adminapi.Bucket {
	d := adminapi.Bucket{
		Name:         b.Name,
		Owner:        b.Owner,
		Created:      b.Created.UTC(),
		Public:       config.Public,
		PublicPolicy: config.Access.Policy.Public(),
		Blocked:      config.Access.Blocked().RestrictPublicBuckets,
		Website:      config.Website != nil,
		URL:          a.Public.SiteURL(b.Name),
		Versioning:   strings.ToLower(string(config.Versioning)),
	}
	d.SinglePage = d.Website && config.Website.SinglePage
	if config.Script != nil {
		d.Script, d.Anonymous = config.Script.Name, config.Script.Anonymous
	}
	return d
}
