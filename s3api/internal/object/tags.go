package object

import (
	"context"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
)

// GetTags serves GetObjectTagging, in the order of the tags' keys.
func GetTags(ctx context.Context, c *call.Call) (*web.Response, error) {
	object, err := c.Session.Stat(ctx)
	if err != nil {
		return nil, err
	}
	byKey := func(a, b blobstore.Tag) int { return strings.Compare(a.Key, b.Key) }
	response := call.Tags(slices.SortedFunc(slices.Values(object.Tags), byKey))
	c.Session.AddVersion(&response.Header, object)
	return response, nil
}

// PutTags serves PutObjectTagging.
func PutTags(ctx context.Context, c *call.Call) (*web.Response, error) {
	tags, err := c.ReadTags(call.MaxSettingsBytes)
	if err != nil {
		return nil, err
	}
	if err := pipeline.CheckTags(tags); err != nil {
		return nil, err
	}
	return setTags(ctx, c, tags, call.OK())
}

// DeleteTags serves DeleteObjectTagging.
func DeleteTags(ctx context.Context, c *call.Call) (*web.Response, error) {
	return setTags(ctx, c, nil, call.NoContent())
}

func setTags(ctx context.Context, c *call.Call, tags []blobstore.Tag, success *web.Response) (*web.Response, error) {
	object, err := c.Session.Amend(ctx, func(o *blobstore.Object) error {
		o.Tags = tags
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.Session.AddVersion(&success.Header, object)
	return success, nil
}
