// Package access knows who a caller is and decides what it may do.
package access

import "errors"

// ErrDenied means that the caller lacks the right to do what it asked.
var ErrDenied = errors.New("access denied")

// RootUser is the name of the user who may do everything.
const RootUser = "root"

// Caller is who sent a request. The zero Caller is anonymous.
type Caller struct {
	User      string
	AccessKey string
	Root      bool
}

// Anonymous reports whether the request carried no credentials.
func (c Caller) Anonymous() bool { return c.User == "" }

// Action is a right, spelled as in an S3 policy.
type Action string

// Actions that need no existing bucket.
const (
	ListAllMyBuckets Action = "s3:ListAllMyBuckets"
	CreateBucket     Action = "s3:CreateBucket"
)

// Actions on a bucket.
const (
	DeleteBucket                     Action = "s3:DeleteBucket"
	ListBucket                       Action = "s3:ListBucket"
	ListBucketMultipartUploads       Action = "s3:ListBucketMultipartUploads"
	GetBucketLocation                Action = "s3:GetBucketLocation"
	GetBucketVersioning              Action = "s3:GetBucketVersioning"
	GetBucketPolicy                  Action = "s3:GetBucketPolicy"
	GetBucketCORS                    Action = "s3:GetBucketCORS"
	GetBucketObjectLockConfiguration Action = "s3:GetBucketObjectLockConfiguration"
	GetBucketWebsite                 Action = "s3:GetBucketWebsite"
	PutBucketWebsite                 Action = "s3:PutBucketWebsite"
	DeleteBucketWebsite              Action = "s3:DeleteBucketWebsite"
)

// Actions on an object.
const (
	GetObject                Action = "s3:GetObject"
	PutObject                Action = "s3:PutObject"
	DeleteObject             Action = "s3:DeleteObject"
	GetObjectTagging         Action = "s3:GetObjectTagging"
	PutObjectTagging         Action = "s3:PutObjectTagging"
	DeleteObjectTagging      Action = "s3:DeleteObjectTagging"
	AbortMultipartUpload     Action = "s3:AbortMultipartUpload"
	ListMultipartUploadParts Action = "s3:ListMultipartUploadParts"
)

// NeedsBucket reports whether the action applies to a bucket that exists.
func (a Action) NeedsBucket() bool { return a != ListAllMyBuckets && a != CreateBucket }

// Resource is what an action is applied to, with the settings that guard it.
type Resource struct {
	Bucket, Key string
	Owner       string // of the bucket
	Public      bool
}

// Allowed reports whether the caller may apply the action to the resource.
// Whatever no rule grants is denied.
func Allowed(c Caller, a Action, r Resource) bool {
	switch {
	case c.Root, r.Public && a == GetObject:
		return true
	case c.Anonymous():
		return false
	default:
		return !a.NeedsBucket() || c.User == r.Owner
	}
}
