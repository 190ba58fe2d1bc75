package s3api

import (
	"context"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/bucket"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/crossorigin"
	"github.com/ledgestore/ledge/s3api/internal/grants"
	"github.com/ledgestore/ledge/s3api/internal/listing"
	"github.com/ledgestore/ledge/s3api/internal/lock"
	"github.com/ledgestore/ledge/s3api/internal/multipart"
	"github.com/ledgestore/ledge/s3api/internal/object"
	"github.com/ledgestore/ledge/s3api/internal/setting"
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
	return []operation{
		// Objects come first: they are the requests that there are most of.
		{"GetObject", match{"GET", onObject, "", plain}, access.GetObject, usage.ClassB, object.Get},
		{"HeadObject", match{"HEAD", onObject, "", plain}, access.GetObject, usage.ClassB, object.Get},
		{"CopyObject", match{"PUT", onObject, "", copies}, access.PutObject, usage.ClassA, object.Copy},
		{"PutObject", match{"PUT", onObject, "", uploads}, access.PutObject, usage.ClassA, object.Put},
		{"PostObject", match{"POST", onBucket, "", posts}, access.PutObject, usage.ClassA, object.Put},
		{"DeleteObject", match{"DELETE", onObject, "", plain}, access.DeleteObject, usage.Free, object.Delete},
		{"DeleteObjects", match{"POST", onBucket, "delete", plain}, access.DeleteObject, usage.Free, object.DeleteBatch},
		{"GetObjectAttributes", match{"GET", onObject, "attributes", plain}, access.GetObject, usage.ClassB, object.Attributes},
		{"GetObjectTagging", match{"GET", onObject, "tagging", plain}, access.GetObjectTagging, usage.ClassB, object.GetTags},
		{"PutObjectTagging", match{"PUT", onObject, "tagging", plain}, access.PutObjectTagging, usage.ClassA, object.PutTags},
		{"DeleteObjectTagging", match{"DELETE", onObject, "tagging", plain}, access.DeleteObjectTagging, usage.Free, object.DeleteTags},

		{"ListObjects", match{"GET", onBucket, "", plain}, access.ListBucket, usage.ClassA, listing.Objects},
		{"ListObjectsV2", match{"GET", onBucket, "list-type", plain}, access.ListBucket, usage.ClassA, listing.ObjectsV2},
		{"ListObjectVersions", match{"GET", onBucket, "versions", plain}, access.ListBucketVersions, usage.ClassA, listing.Versions},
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
		{"GetBucketCors", match{"GET", onBucket, "cors", plain}, access.GetBucketCORS, usage.ClassB, crossorigin.Get},
		{"PutBucketCors", match{"PUT", onBucket, "cors", plain}, access.PutBucketCORS, usage.ClassA, crossorigin.Put},
		{"DeleteBucketCors", match{"DELETE", onBucket, "cors", plain}, access.PutBucketCORS, usage.Free, crossorigin.Delete},

		{"GetObjectAcl", match{"GET", onObject, "acl", plain}, access.GetObjectACL, usage.ClassB, grants.GetObjectACL},
		{"PutObjectAcl", match{"PUT", onObject, "acl", plain}, access.PutObjectACL, usage.ClassA, grants.PutObjectACL},
		{"GetBucketAcl", match{"GET", onBucket, "acl", plain}, access.GetBucketACL, usage.ClassB, grants.GetBucketACL},
		{"PutBucketAcl", match{"PUT", onBucket, "acl", plain}, access.PutBucketACL, usage.ClassA, grants.PutBucketACL},
		{"GetBucketPolicy", match{"GET", onBucket, "policy", plain}, access.GetBucketPolicy, usage.ClassB, grants.GetPolicy},
		{"PutBucketPolicy", match{"PUT", onBucket, "policy", plain}, access.PutBucketPolicy, usage.ClassA, grants.PutPolicy},
		{"DeleteBucketPolicy", match{"DELETE", onBucket, "policy", plain}, access.DeleteBucketPolicy, usage.Free, grants.DeletePolicy},
		{"GetBucketPolicyStatus", match{"GET", onBucket, "policyStatus", plain}, access.GetBucketPolicyStatus, usage.ClassB, grants.GetPolicyStatus},
		{"GetBucketOwnershipControls", match{"GET", onBucket, "ownershipControls", plain}, access.GetBucketOwnershipControls, usage.ClassB, grants.GetOwnership},
		{"PutBucketOwnershipControls", match{"PUT", onBucket, "ownershipControls", plain}, access.PutBucketOwnershipControls, usage.ClassA, grants.PutOwnership},
		{"DeleteBucketOwnershipControls", match{"DELETE", onBucket, "ownershipControls", plain}, access.PutBucketOwnershipControls, usage.Free, grants.DeleteOwnership},
		{"GetPublicAccessBlock", match{"GET", onBucket, "publicAccessBlock", plain}, access.GetBucketPublicAccessBlock, usage.ClassB, grants.GetBlock},
		{"PutPublicAccessBlock", match{"PUT", onBucket, "publicAccessBlock", plain}, access.PutBucketPublicAccessBlock, usage.ClassA, grants.PutBlock},
		{"DeletePublicAccessBlock", match{"DELETE", onBucket, "publicAccessBlock", plain}, access.PutBucketPublicAccessBlock, usage.Free, grants.DeleteBlock},

		{"GetBucketVersioning", match{"GET", onBucket, "versioning", plain}, access.GetBucketVersioning, usage.ClassB, setting.GetVersioning},
		{"PutBucketVersioning", match{"PUT", onBucket, "versioning", plain}, access.PutBucketVersioning, usage.ClassA, setting.PutVersioning},
		{"GetBucketEncryption", match{"GET", onBucket, "encryption", plain}, access.GetEncryptionConfiguration, usage.ClassB, setting.GetEncryption},
		{"PutBucketEncryption", match{"PUT", onBucket, "encryption", plain}, access.PutEncryptionConfiguration, usage.ClassA, setting.PutEncryption},
		{"DeleteBucketEncryption", match{"DELETE", onBucket, "encryption", plain}, access.PutEncryptionConfiguration, usage.Free, setting.DeleteEncryption},
		{"GetBucketTagging", match{"GET", onBucket, "tagging", plain}, access.GetBucketTagging, usage.ClassB, setting.GetTags},
		{"PutBucketTagging", match{"PUT", onBucket, "tagging", plain}, access.PutBucketTagging, usage.ClassA, setting.PutTags},
		{"DeleteBucketTagging", match{"DELETE", onBucket, "tagging", plain}, access.PutBucketTagging, usage.Free, setting.DeleteTags},
		{"GetBucketLifecycleConfiguration", match{"GET", onBucket, "lifecycle", plain}, access.GetLifecycleConfiguration, usage.ClassB, setting.GetLifecycle},
		{"PutBucketLifecycleConfiguration", match{"PUT", onBucket, "lifecycle", plain}, access.PutLifecycleConfiguration, usage.ClassA, setting.PutLifecycle},
		{"DeleteBucketLifecycle", match{"DELETE", onBucket, "lifecycle", plain}, access.PutLifecycleConfiguration, usage.Free, setting.DeleteLifecycle},
		{"GetBucketNotificationConfiguration", match{"GET", onBucket, "notification", plain}, access.GetBucketNotification, usage.ClassB, setting.GetNotification},
		{"PutBucketNotificationConfiguration", match{"PUT", onBucket, "notification", plain}, access.PutBucketNotification, usage.ClassA, setting.PutNotification},

		{"GetObjectLockConfiguration", match{"GET", onBucket, "object-lock", plain}, access.GetBucketObjectLockConfiguration, usage.ClassB, lock.GetConfig},
		{"PutObjectLockConfiguration", match{"PUT", onBucket, "object-lock", plain}, access.PutBucketObjectLockConfiguration, usage.ClassA, lock.PutConfig},
		{"GetObjectRetention", match{"GET", onObject, "retention", plain}, access.GetObjectRetention, usage.ClassB, lock.GetRetention},
		{"PutObjectRetention", match{"PUT", onObject, "retention", plain}, access.PutObjectRetention, usage.ClassA, lock.PutRetention},
		{"GetObjectLegalHold", match{"GET", onObject, "legal-hold", plain}, access.GetObjectLegalHold, usage.ClassB, lock.GetHold},
		{"PutObjectLegalHold", match{"PUT", onObject, "legal-hold", plain}, access.PutObjectLegalHold, usage.ClassA, lock.PutHold},

		{"GetBucketRequestPayment", match{"GET", onBucket, "requestPayment", plain}, access.GetBucketRequestPayment, usage.ClassB, setting.GetPayment},
		{"PutBucketRequestPayment", match{"PUT", onBucket, "requestPayment", plain}, access.PutBucketRequestPayment, usage.ClassA, setting.PutPayment},
		{"GetBucketAccelerateConfiguration", match{"GET", onBucket, "accelerate", plain}, access.GetAccelerateConfiguration, usage.ClassB, setting.GetAcceleration},
		{"GetBucketLogging", match{"GET", onBucket, "logging", plain}, access.GetBucketLogging, usage.ClassB, setting.GetLogging},
		{"GetBucketReplication", match{"GET", onBucket, "replication", plain}, access.GetReplicationConfiguration, usage.ClassB, setting.GetReplication},
	}
}
