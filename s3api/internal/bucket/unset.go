package bucket

import (
	"context"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// Clients read these settings before ordinary work. None can be set, so each
// gives S3's answer for a bucket that never had it.

// Versioning serves GetBucketVersioning.
func Versioning(context.Context, *call.Call) (*web.Response, error) {
	return xmlio.NewWriter("VersioningConfiguration").Response(), nil
}

// ObjectLock serves GetObjectLockConfiguration.
func ObjectLock(context.Context, *call.Call) (*web.Response, error) {
	return nil, s3err.New(s3err.ObjectLockConfigurationNotFoundError, "The bucket has no object lock configuration.")
}

// Policy serves GetBucketPolicy.
func Policy(context.Context, *call.Call) (*web.Response, error) {
	return nil, s3err.New(s3err.NoSuchBucketPolicy, "The bucket has no policy.")
}

// CORS serves GetBucketCors.
func CORS(context.Context, *call.Call) (*web.Response, error) {
	return nil, s3err.New(s3err.NoSuchCORSConfiguration, "The bucket has no CORS configuration.")
}
