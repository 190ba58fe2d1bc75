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
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	tagsRoot      = "Tagging"
	maxBucketTags = 50
	maxTagsBytes  = 256 << 10 // the longest tags, with every character escaped
)

// GetTags serves GetBucketTagging.
func GetTags(_ context.Context, c *call.Call) (*web.Response, error) {
	tags := c.Session.Bucket.Config.Tags
	if len(tags) == 0 {
		return nil, s3err.New(s3err.NoSuchTagSet, "The TagSet does not exist").With("BucketName", c.Bucket)
	}
	w := xmlio.NewWriter(tagsRoot)
	w.Open("TagSet")
	for _, tag := range tags {
		writeTag(w, tag)
	}
	w.Close("TagSet")
	return w.Response(), nil
}

func writeTag(w *xmlio.Writer, tag blobstore.Tag) {
	w.Open("Tag")
	w.Text("Key", tag.Key)
	w.Text("Value", tag.Value)
	w.Close("Tag")
}

// PutTags serves PutBucketTagging.
func PutTags(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct {
		TagSet *struct{ Tag []blobstore.Tag }
	}
	if err := c.ReadXML(tagsRoot, maxTagsBytes, &document); err != nil {
		return nil, err
	}
	if document.TagSet == nil {
		return nil, s3err.New(s3err.MalformedXML, "Tagging needs a TagSet.")
	}
	tags := document.TagSet.Tag
	if err := CheckBucketTags(tags); err != nil {
		return nil, err
	}
	return apply(ctx, c, call.NoContent(), func(config *blobstore.BucketConfig) { config.Tags = tags })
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
	return apply(ctx, c, call.NoContent(), func(config *blobstore.BucketConfig) { config.Tags = nil })
}
