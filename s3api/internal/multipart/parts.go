package multipart

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// PutPart serves UploadPart.
func PutPart(ctx context.Context, c *call.Call) (*web.Response, error) {
	number, err := c.PartNumber()
	if err != nil {
		return nil, err
	}
	upload, err := unlockUpload(ctx, c)
	if err != nil {
		return nil, err
	}
	content := c.Content()
	if sent := content.Hash.Algorithm; sent == checksum.None {
		content.Hash.Algorithm = upload.Algorithm
	} else if upload.Algorithm != checksum.None && sent != upload.Algorithm {
		return nil, s3err.New(s3err.InvalidRequest, "The upload's checksum is %v, but this part has %v.", upload.Algorithm, sent)
	}
	part, err := c.Session.PutPart(ctx, upload, number, content)
	if err != nil {
		return nil, err
	}
	response := call.OK(web.Field{Name: "etag", Value: `"` + part.ETag + `"`})
	addEncryption(response, upload)
	if sum := part.Checksum; sum.Algorithm != checksum.None {
		response.Header.Add(sum.Algorithm.Header(), sum.String())
	}
	return response, nil
}

// CopyPart serves UploadPartCopy.
func CopyPart(ctx context.Context, c *call.Call) (*web.Response, error) {
	number, err := c.PartNumber()
	if err != nil {
		return nil, err
	}
	source, err := c.Source()
	if err != nil {
		return nil, err
	}
	upload, err := unlockUpload(ctx, c)
	if err != nil {
		return nil, err
	}
	part, err := c.Session.CopyPart(ctx, upload, number, source, c.Header.Get("x-amz-copy-source-range"))
	if err != nil {
		return nil, err
	}
	w := xmlio.NewWriter("CopyPartResult")
	w.Time("LastModified", part.Modified)
	w.Quoted("ETag", part.ETag)
	w.Checksum(part.Checksum)
	response := w.Response()
	addEncryption(response, upload)
	call.AddSourceVersion(&response.Header, part.SourceVersion)
	return response, nil
}

// ListParts serves ListParts. The checksums of parts under a customer's key tell
// of their bytes, so they are left out unless the request has that key.
func ListParts(ctx context.Context, c *call.Call) (*web.Response, error) {
	limit, err := c.Count("max-parts", call.MaxPage)
	if err != nil {
		return nil, err
	}
	limit = min(limit, call.MaxPage)
	after, err := c.Count("part-number-marker", 0)
	if err != nil {
		return nil, err
	}
	key, err := pipeline.CustomerKeyOf(c.Header)
	if err != nil {
		return nil, err
	}
	upload, err := findUpload(ctx, c)
	if err == nil && key != nil {
		upload, err = c.Session.Unlock(upload, key)
	}
	if err != nil {
		return nil, err
	}
	parts, truncated, err := c.Session.Store().ListParts(ctx, c.Session.Bucket, upload, min(after, blobstore.MaxParts), limit)
	if err != nil {
		return nil, err
	}

	w := xmlio.NewWriter("ListPartsResult")
	w.Text("Bucket", c.Bucket)
	w.Text("Key", c.Key)
	w.Text("UploadId", upload.ID)
	w.User("Initiator", upload.Owner)
	w.User("Owner", upload.Owner)
	w.Text("StorageClass", call.StorageClass)
	w.ChecksumKind(upload.Algorithm, !upload.FullObject)
	w.Int("PartNumberMarker", int64(after))
	w.Int("MaxParts", int64(limit))
	w.Bool("IsTruncated", truncated)
	for _, part := range parts {
		w.Open("Part")
		w.Int("PartNumber", int64(part.Number))
		w.Time("LastModified", part.Modified)
		w.Quoted("ETag", part.ETag)
		w.Int("Size", part.Size)
		if key != nil || upload.Encryption.Cipher != blobstore.CustomerKey {
			w.Checksum(part.Checksum)
		}
		w.Close("Part")
		after = part.Number
	}
	w.Int("NextPartNumberMarker", int64(after))
	response := w.Response()
	c.Session.AddAbortDate(&response.Header, upload)
	return response, nil
}
