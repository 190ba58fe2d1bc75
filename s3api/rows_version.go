package s3api

import (
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/s3api/internal/listing"
	"github.com/ledgestore/ledge/s3api/internal/object"
)

func versionRows() []operation {
	return []operation{
		{"GetObjectAttributes", match{"GET", onObject, "attributes", plain}, access.GetObject, usage.ClassB, object.Attributes},
		{"ListObjectVersions", match{"GET", onBucket, "versions", plain}, access.ListBucketVersions, usage.ClassA, listing.Versions},
	}
}
