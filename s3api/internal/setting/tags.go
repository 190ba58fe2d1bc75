package setting

import (
	"context"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

const (
	maxBucketTags = 50
	maxTagsBytes  = 256 << 10 // the longest tags, with every character escaped
)

// GetTags serves GetBucketTagging.
func GetTags(_ context.Context, c *call.Call) (*web.Response, error) {
	tags := c.Session.Bucket.Config.Tags
	if len(tags) == 0 {
		return nil, s3err.New(s3err.NoSuchTagSet, "The TagSet does not exist").With("BucketName", c.Bucket)
	}
	return call.Tags(tags), nil
}

// PutTags serves PutBucketTagging.
func PutTags(ctx context.Context, c *call.Call) (*web.Response, error) {
	tags, err := c.ReadTags(maxTagsBytes)
	if err != nil {
		return nil, err
	}
	if err := CheckBucketTags(tags); err != nil {
		return nil, err
	}
	return c.Configure(ctx, call.NoContent(), func(config *blobstore.BucketConfig) { config.Tags = tags })
}

// CheckBucketTags refuses tags that a bucket cannot have.
func CheckBucketTags(tags []blobstore.Tag) error {
	if len(tags) > maxBucketTags {
		return s3err.New(s3err.InvalidTag, "A bucket can have at most %d tags.", maxBucketTags)
	}
	for i, tag := range tags {
		switch err := pipeline.CheckTags(tags[i : i+1]); {
		case err != nil:
			return err
		case strings.HasPrefix(tag.Key, "aws:"):
			return s3err.New(s3err.InvalidTag, "Keys that start with aws: are reserved.")
		case slices.ContainsFunc(tags[:i], func(t blobstore.Tag) bool { return t.Key == tag.Key }):
			return s3err.New(s3err.InvalidTag, "The key %q is given twice.", tag.Key)
		}
	}
	return nil
}

// DeleteTags serves DeleteBucketTagging.
func DeleteTags(ctx context.Context, c *call.Call) (*web.Response, error) {
	return c.Configure(ctx, call.NoContent(), func(config *blobstore.BucketConfig) { config.Tags = nil })
}
