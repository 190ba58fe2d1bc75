package object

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

// GetTags serves GetObjectTagging, in the order of the tags' keys.
func GetTags(ctx context.Context, c *call.Call) (*web.Response, error) {
	object, err := c.Session.Stat(ctx)
	if err != nil {
		return nil, err
	}
	byKey := func(a, b blobstore.Tag) int { return strings.Compare(a.Key, b.Key) }
	w := xmlio.NewWriter("Tagging")
	w.Open("TagSet")
	for _, tag := range slices.SortedFunc(slices.Values(object.Tags), byKey) {
		w.Open("Tag")
		w.Text("Key", tag.Key)
		w.Text("Value", tag.Value)
		w.Close("Tag")
	}
	w.Close("TagSet")
	response := w.Response()
	c.Session.AddVersion(&response.Header, object)
	return response, nil
}

// PutTags serves PutObjectTagging.
func PutTags(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct {
		TagSet *struct {
			Tags []blobstore.Tag `xml:"Tag"`
		}
	}
	if err := c.ReadXML("Tagging", call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	if document.TagSet == nil {
		return nil, s3err.New(s3err.MalformedXML, "Tagging needs a TagSet.")
	}
	if err := pipeline.CheckTags(document.TagSet.Tags); err != nil {
		return nil, err
	}
	return setTags(ctx, c, document.TagSet.Tags, call.OK())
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
