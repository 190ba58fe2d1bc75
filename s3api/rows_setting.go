package s3api

import (
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/s3api/internal/setting"
)

func settingRows() []operation {
	return []operation{
		{"GetBucketVersioning", match{"GET", onBucket, "versioning", plain}, access.GetBucketVersioning, usage.ClassB, setting.GetVersioning},
		{"PutBucketVersioning", match{"PUT", onBucket, "versioning", plain}, access.PutBucketVersioning, usage.ClassA, setting.PutVersioning},
	}
}
