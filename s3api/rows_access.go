package s3api

import (
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/s3api/internal/grants"
)

func accessRows() []operation {
	return []operation{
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
	}
}
