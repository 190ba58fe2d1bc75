package object

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/payload"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// Copy serves CopyObject.
func Copy(ctx context.Context, c *call.Call) (*web.Response, error) {
	source, err := c.Source()
	if err != nil {
		return nil, err
	}
	options, err := copyOptions(c)
	if err != nil {
		return nil, err
	}
	if source.Bucket == c.Bucket && source.Key == c.Key && !changesSomething(c, source, options) {
		return nil, s3err.New(s3err.InvalidRequest,
			"A copy of an object onto itself must name a version, or change its metadata, tags, encryption or checksum algorithm.")
	}
	copied, err := c.Session.Copy(ctx, source, options)
	if err != nil {
		return nil, err
	}
	w := xmlio.NewWriter("CopyObjectResult")
	w.Time("LastModified", copied.Modified)
	w.Quoted("ETag", copied.ETag)
	w.ObjectChecksum(copied.Checksum)
	response := w.Response()
	c.Session.AddWritten(&response.Header, copied.Object, options.Encryption.Key)
	call.AddSourceVersion(&response.Header, copied.SourceVersion)
	return response, nil
}

func changesSomething(c *call.Call, source pipeline.Source, o pipeline.CopyOptions) bool {
	return source.Version != "" || o.ReplaceHeader || o.ReplaceTags || o.Algorithm != checksum.None ||
		o.Encryption.Cipher != blobstore.Unencrypted || source.CustomerKey != nil || c.Session.Bucket.Config.Encrypt ||
		c.Header.Has("x-amz-storage-class") || c.Header.Has("x-amz-website-redirect-location")
}

func copyOptions(c *call.Call) (o pipeline.CopyOptions, err error) {
	h := c.Header
	if h.Has("x-amz-copy-source-range") {
		return o, s3err.New(s3err.InvalidRequest, "x-amz-copy-source-range applies only to the copy of a part.")
	}
	if o.Write, err = writeOf(c); err != nil {
		return o, err
	}
	if o.ReplaceHeader, err = replaces(h, "x-amz-metadata-directive"); err != nil {
		return o, err
	}
	if o.ReplaceTags, err = replaces(h, "x-amz-tagging-directive"); err != nil {
		return o, err
	}
	o.Algorithm, err = payload.Algorithm(h, "x-amz-checksum-algorithm")
	return o, err
}

func replaces(h web.Header, directive string) (bool, error) {
	switch value := h.Get(directive); value {
	case "", "COPY":
		return false, nil
	case "REPLACE":
		return true, nil
	default:
		return false, s3err.Argument(directive, value, directive+" must be COPY or REPLACE.")
	}
}
