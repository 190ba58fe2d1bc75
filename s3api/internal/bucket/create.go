package bucket

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/grants"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/setting"
)

const lockHeader = "x-amz-bucket-object-lock-enabled"

// Create serves CreateBucket.
func Create(ctx context.Context, c *call.Call) (*web.Response, error) {
	config, err := configOf(ctx, c)
	if err != nil {
		return nil, err
	}
	if err = c.Session.CreateBucket(ctx, config); errors.Is(err, blobstore.ErrBucketExists) {
		err = createAgain(ctx, c, config)
	}
	if err != nil {
		return nil, err
	}
	return call.OK(web.Field{Name: "location", Value: "/" + c.Bucket}), nil
}

func configOf(ctx context.Context, c *call.Call) (config blobstore.BucketConfig, err error) {
	switch lock := c.Header.Get(lockHeader); strings.ToLower(lock) {
	case "true":
		config.Lock, config.Versioning = &blobstore.LockConfig{}, blobstore.VersioningEnabled
	case "false", "":
	default:
		return config, s3err.Argument(lockHeader, lock, "The value must be true or false.")
	}
	if config.Access, err = grants.OfNewBucket(ctx, c); err != nil {
		return config, err
	}
	config.Tags, err = readConfiguration(c)
	return config, err
}

// readConfiguration accepts any location, since there is only one.
func readConfiguration(c *call.Call) ([]blobstore.Tag, error) {
	if c.Length == 0 {
		return nil, nil
	}
	var configuration struct {
		Bucket *struct{}
		Tags   []blobstore.Tag `xml:"Tags>Tag"`
	}
	switch err := c.ReadXML("CreateBucketConfiguration", call.MaxSettingsBytes, &configuration); {
	case err != nil:
		return nil, err
	case configuration.Bucket != nil:
		return nil, s3err.Unsupported("directory buckets")
	default:
		return configuration.Tags, setting.CheckBucketTags(configuration.Tags)
	}
}

// createAgain lets an owner create its bucket again, as us-east-1 does. Some
// clients do so before every upload, so it succeeds only if nothing need change.
func createAgain(ctx context.Context, c *call.Call, want blobstore.BucketConfig) error {
	b, err := c.Session.Store().Bucket(ctx, c.Bucket)
	if err != nil {
		return err
	}
	has := &b.Config
	switch {
	case b.Owner != c.Caller.User && !c.Caller.Invited(b):
		return blobstore.ErrBucketExists
	case want.Lock != nil && has.Lock == nil,
		want.Tags != nil && !slices.Equal(want.Tags, has.Tags),
		want.Access.Ownership != "" && want.Access.Ownership != has.Access.Ownership,
		!slices.Equal(want.Access.ACL.OrDefault(b.Owner), has.Access.ACL.OrDefault(b.Owner)):
		return s3err.New(s3err.BucketAlreadyOwnedByYou, "You have this bucket already, with other settings, which stay as they are.")
	default:
		return nil
	}
}
