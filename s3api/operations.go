package s3api

import (
	"context"
	"slices"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/bucket"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/listing"
	"github.com/ledgestore/ledge/s3api/internal/multipart"
	"github.com/ledgestore/ledge/s3api/internal/object"
)

// operation is one row of the table. Its handler runs only after the pipeline
// has allowed its action, and is billed by its class.
type operation struct {
	name   string
	match  match
	action access.Action
	class  usage.Class
	serve  func(context.Context, *call.Call) (*web.Response, error)
}

// operations returns every operation that ledge has. What matches no row is
// refused, so a new feature starts with a row here.
func operations() []operation {
	return slices.Concat([]operation{
		// Objects come first: they are the requests that there are most of.
		{"GetObject", match{"GET", onObject, "", plain}, access.GetObject, usage.ClassB, object.Get},
		{"HeadObject", match{"HEAD", onObject, "", plain}, access.GetObject, usage.ClassB, object.Get},
		{"CopyObject", match{"PUT", onObject, "", copies}, access.PutObject, usage.ClassA, object.Copy},
		{"PutObject", match{"PUT", onObject, "", uploads}, access.PutObject, usage.ClassA, object.Put},
		{"DeleteObject", match{"DELETE", onObject, "", plain}, access.DeleteObject, usage.Free, object.Delete},
		{"DeleteObjects", match{"POST", onBucket, "delete", plain}, access.DeleteObject, usage.Free, object.DeleteBatch},
		{"GetObjectTagging", match{"GET", onObject, "tagging", plain}, access.GetObjectTagging, usage.ClassB, object.GetTags},
		{"PutObjectTagging", match{"PUT", onObject, "tagging", plain}, access.PutObjectTagging, usage.ClassA, object.PutTags},
		{"DeleteObjectTagging", match{"DELETE", onObject, "tagging", plain}, access.DeleteObjectTagging, usage.Free, object.DeleteTags},

		{"ListObjects", match{"GET", onBucket, "", plain}, access.ListBucket, usage.ClassA, listing.Objects},
		{"ListObjectsV2", match{"GET", onBucket, "list-type", plain}, access.ListBucket, usage.ClassA, listing.ObjectsV2},
		{"ListMultipartUploads", match{"GET", onBucket, "uploads", plain}, access.ListBucketMultipartUploads, usage.ClassA, listing.Uploads},

		{"CreateMultipartUpload", match{"POST", onObject, "uploads", plain}, access.PutObject, usage.ClassA, multipart.Create},
		{"UploadPartCopy", match{"PUT", onObject, "uploadId", copies}, access.PutObject, usage.ClassA, multipart.CopyPart},
		{"UploadPart", match{"PUT", onObject, "uploadId", uploads}, access.PutObject, usage.ClassA, multipart.PutPart},
		{"CompleteMultipartUpload", match{"POST", onObject, "uploadId", plain}, access.PutObject, usage.ClassA, multipart.Complete},
		{"AbortMultipartUpload", match{"DELETE", onObject, "uploadId", plain}, access.AbortMultipartUpload, usage.Free, multipart.Abort},
		{"ListParts", match{"GET", onObject, "uploadId", plain}, access.ListMultipartUploadParts, usage.ClassA, multipart.ListParts},

		{"ListBuckets", match{"GET", onService, "", plain}, access.ListAllMyBuckets, usage.ClassA, bucket.List},
		{"CreateBucket", match{"PUT", onBucket, "", plain}, access.CreateBucket, usage.ClassA, bucket.Create},
		{"HeadBucket", match{"HEAD", onBucket, "", plain}, access.ListBucket, usage.ClassB, bucket.Head},
		{"DeleteBucket", match{"DELETE", onBucket, "", plain}, access.DeleteBucket, usage.Free, bucket.Delete},
		{"GetBucketLocation", match{"GET", onBucket, "location", plain}, access.GetBucketLocation, usage.ClassB, bucket.Location},
		{"GetBucketWebsite", match{"GET", onBucket, "website", plain}, access.GetBucketWebsite, usage.ClassB, bucket.GetWebsite},
		{"PutBucketWebsite", match{"PUT", onBucket, "website", plain}, access.PutBucketWebsite, usage.ClassA, bucket.PutWebsite},
		{"DeleteBucketWebsite", match{"DELETE", onBucket, "website", plain}, access.DeleteBucketWebsite, usage.Free, bucket.DeleteWebsite},
	}, versionRows(), accessRows(), settingRows(), browserRows())
}
