package listing

import (
	"context"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// Uploads serves ListMultipartUploads.
func Uploads(ctx context.Context, c *call.Call) (*web.Response, error) {
	p, err := pageOf(c, "max-uploads", "key-marker")
	if err != nil {
		return nil, err
	}
	var afterID string
	if p.After != "" {
		afterID = c.Params.Get("upload-id-marker")
	}
	l, err := c.Session.Store().ListUploads(ctx, c.Session.Bucket, p.ListOptions, afterID)
	if err != nil {
		return nil, err
	}

	w := xmlio.NewWriter("ListMultipartUploadsResult")
	w.Text("Bucket", c.Bucket)
	w.Text("KeyMarker", p.spell(p.After))
	w.Text("UploadIdMarker", afterID)
	w.Text("NextKeyMarker", p.spell(l.Next))
	w.Text("NextUploadIdMarker", l.NextID)
	p.describe(w, "MaxUploads", l.Truncated)
	for _, upload := range l.Uploads {
		w.Open("Upload")
		w.Text("Key", p.spell(upload.Key))
		w.Text("UploadId", upload.ID)
		w.User("Initiator", upload.Owner)
		w.User("Owner", upload.Owner)
		w.Text("StorageClass", call.StorageClass)
		w.Time("Initiated", upload.Created)
		w.ChecksumKind(upload.Algorithm, !upload.FullObject)
		w.Close("Upload")
	}
	p.writePrefixes(w, l.Prefixes)
	return w.Response(), nil
}
