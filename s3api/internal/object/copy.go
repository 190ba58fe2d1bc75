package object

import (
	"context"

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
	options, err := copyOptions(c.Header)
	if err != nil {
		return nil, err
	}
	changes := options.ReplaceHeader || options.ReplaceTags || options.Algorithm != checksum.None
	if source.Bucket == c.Bucket && source.Key == c.Key && !changes {
		return nil, s3err.New(s3err.InvalidRequest,
			"A copy of an object onto itself must change its metadata, tags or checksum algorithm.")
	}
	object, err := c.Session.Copy(ctx, source, options)
	if err != nil {
		return nil, err
	}
	w := xmlio.NewWriter("CopyObjectResult")
	w.Time("LastModified", object.Modified)
	w.Quoted("ETag", object.ETag)
	w.ObjectChecksum(object.Checksum)
	return w.Response(), nil
}

func copyOptions(h web.Header) (o pipeline.CopyOptions, err error) {
	if h.Has("x-amz-copy-source-range") {
		return o, s3err.New(s3err.InvalidRequest, "x-amz-copy-source-range applies only to the copy of a part.")
	}
	if o.Write, err = pipeline.WriteOf(h); err != nil {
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
