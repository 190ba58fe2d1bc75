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
func Create(ctx context.Context, c *call.Call) (*web.Response, error) {
	write, err := pipeline.WriteOf(c.Header)
	if err != nil {
		return nil, err
	}
	algorithm, err := payload.Algorithm(c.Header, algorithmHeader)
	if err != nil {
		return nil, err
	}
	fullObject, err := isFullObject(algorithm, c.Header.Get(typeHeader))
	if err != nil {
		return nil, err
	}
	upload, err := c.Session.CreateUpload(ctx, write, algorithm, fullObject)
	if err != nil {
		return nil, err
	}

	w := xmlio.NewWriter("InitiateMultipartUploadResult")
	w.Text("Bucket", c.Bucket)
	w.Text("Key", c.Key)
	w.Text("UploadId", upload.ID)
	response := w.Response()
	addEncryption(response, upload)
	c.Session.AddAbortDate(&response.Header, upload)
	if upload.Algorithm != checksum.None {
		response.Header.Add(algorithmHeader, upload.Algorithm.String())
		response.Header.Add(typeHeader, checksum.TypeName(!upload.FullObject))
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

// unlockUpload finds the upload, and checks the customer's key if either has one.
func unlockUpload(ctx context.Context, c *call.Call) (*blobstore.Upload, error) {
	key, err := pipeline.CustomerKeyOf(c.Header)
	if err != nil {
		return nil, err
	}
	upload, err := findUpload(ctx, c)
	if err != nil {
		return nil, err
	}
	return c.Session.Unlock(upload, key)
}

func addEncryption(response *web.Response, upload *blobstore.Upload) {
	pipeline.AddEncryption(&response.Header, upload.Encryption.Cipher, upload.Encryption.Key)
}
