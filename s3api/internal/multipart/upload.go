// Package multipart serves the life of a multipart upload.
package multipart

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

const (
	algorithmHeader = "x-amz-checksum-algorithm"
	typeHeader      = "x-amz-checksum-type"
)

// Create serves CreateMultipartUpload.
func Create(ctx context.Context, c *call.Call) (_ *web.Response, err error) {
	options := blobstore.UploadOptions{Owner: c.Caller.User}
	if options.Attributes, err = pipeline.AttributesOf(c.Header); err != nil {
		return nil, err
	}
	if options.Algorithm, err = payload.Algorithm(c.Header, algorithmHeader); err != nil {
		return nil, err
	}
	if options.FullObject, err = isFullObject(options.Algorithm, c.Header.Get(typeHeader)); err != nil {
		return nil, err
	}
	upload, err := c.Session.Store().CreateUpload(ctx, c.Session.Bucket, c.Key, options)
	if err != nil {
		return nil, err
	}

	w := xmlio.NewWriter("InitiateMultipartUploadResult")
	w.Text("Bucket", c.Bucket)
	w.Text("Key", c.Key)
	w.Text("UploadId", upload.ID)
	response := w.Response()
	if upload.Algorithm != checksum.None {
		response.Header.Add(algorithmHeader, upload.Algorithm.String())
		response.Header.Add(typeHeader, xmlio.ChecksumType(!upload.FullObject))
	}
	return response, nil
}

// isFullObject applies AWS's rules: CRC64NVME always covers the whole object,
// SHA-1 and SHA-256 never do, and the other CRCs do when asked.
func isFullObject(algorithm checksum.Algorithm, checksumType string) (bool, error) {
	switch {
	case checksumType == "":
		return algorithm == checksum.CRC64NVME, nil
	case algorithm == checksum.None:
		return false, s3err.New(s3err.InvalidRequest, "%s needs %s.", typeHeader, algorithmHeader)
	case checksumType == "FULL_OBJECT" && algorithm.IsCRC():
		return true, nil
	case checksumType == "COMPOSITE" && algorithm != checksum.CRC64NVME:
		return false, nil
	default:
		return false, s3err.New(s3err.InvalidRequest, "The checksum type %q cannot be used with %v.", checksumType, algorithm)
	}
}

// Abort serves AbortMultipartUpload.
func Abort(ctx context.Context, c *call.Call) (*web.Response, error) {
	upload, err := findUpload(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := c.Session.Store().AbortUpload(ctx, c.Session.Bucket, upload); err != nil {
		return nil, err
	}
	return call.NoContent(), nil
}

func findUpload(ctx context.Context, c *call.Call) (*blobstore.Upload, error) {
	return c.Session.Store().Upload(ctx, c.Session.Bucket, c.Key, c.Params.Get("uploadId"))
}
