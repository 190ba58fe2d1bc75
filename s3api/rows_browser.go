package s3api

import (
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/s3api/internal/crossorigin"
	"github.com/ledgestore/ledge/s3api/internal/object"
)

func browserRows() []operation {
	return []operation{
		{"PostObject", match{"POST", onBucket, "", posts}, access.PutObject, usage.ClassA, object.Put},
		{"GetBucketCors", match{"GET", onBucket, "cors", plain}, access.GetBucketCORS, usage.ClassB, crossorigin.Get},
		{"PutBucketCors", match{"PUT", onBucket, "cors", plain}, access.PutBucketCORS, usage.ClassA, crossorigin.Put},
		{"DeleteBucketCors", match{"DELETE", onBucket, "cors", plain}, access.PutBucketCORS, usage.Free, crossorigin.Delete},
	}
}
