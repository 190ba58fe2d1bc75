package call

import (
	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const tagsRoot = "Tagging"

// ReadTags returns the tags, of a bucket or an object, in a body of at most limit bytes.
func (c *Call) ReadTags(limit int64) ([]blobstore.Tag, error) {
	var document struct {
		TagSet *struct{ Tag []blobstore.Tag }
	}
	if err := c.ReadXML(tagsRoot, limit, &document); err != nil {
		return nil, err
	}
	if document.TagSet == nil {
		return nil, s3err.New(s3err.MalformedXML, "Tagging needs a TagSet.")
	}
	return document.TagSet.Tag, nil
}

// Tags returns the document that ReadTags reads.
func Tags(tags []blobstore.Tag) *web.Response {
	w := xmlio.NewWriter(tagsRoot)
	w.Open("TagSet")
	for _, tag := range tags {
		w.Tag(tag.Key, tag.Value)
	}
	w.Close("TagSet")
	return w.Response()
}
