package s3api

import (
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/s3api/internal/lock"
	"github.com/ledgestore/ledge/s3api/internal/setting"
)

func settingRows() []operation {
	return []operation{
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
		{"GetBucketNotificationConfiguration", match{"GET", onBucket, "notification", plain}, access.GetBucketNotification, usage.ClassB, setting.GetNotification},
		{"GetBucketReplication", match{"GET", onBucket, "replication", plain}, access.GetReplicationConfiguration, usage.ClassB, setting.GetReplication},
	}
}
