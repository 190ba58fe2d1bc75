package access

import (
	"strings"

	"github.com/ledgestore/ledge/internal/acl"
)

// NeedsBucket reports whether the action applies to a bucket that exists.
func (a Action) NeedsBucket() bool { return a != ListAllMyBuckets && a != CreateBucket }

// Versioned returns the action that it takes to do the same to a named version.
func (a Action) Versioned() Action {
	switch a {
	case GetObject:
		return GetObjectVersion
	case DeleteObject:
		return DeleteObjectVersion
	case GetObjectACL:
		return GetObjectVersionACL
	case PutObjectACL:
		return PutObjectVersionACL
	case GetObjectTagging:
		return GetObjectVersionTagging
	case PutObjectTagging:
		return PutObjectVersionTagging
	case DeleteObjectTagging:
		return DeleteObjectVersionTagging
	case GetObjectAttributes:
		return GetObjectVersionAttributes
	default:
		return a
	}
}

// InspectsObject reports whether the object that is there has a say in the action.
func (a Action) InspectsObject() bool {
	return a.onObject() && a != PutObject && a != DeleteObject && a != DeleteObjectVersion && !a.OnUpload()
}

// OnUpload reports whether the action is applied to a multipart upload.
func (a Action) OnUpload() bool { return a == AbortMultipartUpload || a == ListMultipartUploadParts }

func (a Action) onObject() bool {
	return a.OnUpload() || a == BypassGovernanceRetention ||
		strings.Contains(string(a), "Object") && !strings.Contains(string(a), "Bucket")
}

func (a Action) reads() bool {
	return strings.HasPrefix(string(a), "s3:Get") || strings.HasPrefix(string(a), "s3:List")
}

func (a Action) onPolicy() bool {
	return a == GetBucketPolicy || a == PutBucketPolicy || a == DeleteBucketPolicy
}

// bucketPermission returns what a bucket's ACL must give, or "" if none will do.
func (a Action) bucketPermission() acl.Permission {
	switch a {
	case ListBucket, ListBucketVersions, ListBucketMultipartUploads:
		return acl.Read
	case PutObject, DeleteObject, AbortMultipartUpload, ListMultipartUploadParts:
		return acl.Write
	case GetBucketACL:
		return acl.ReadACL
	case PutBucketACL:
		return acl.WriteACL
	default:
		return ""
	}
}

// objectPermission is the same for an object's ACL.
func (a Action) objectPermission() acl.Permission {
	switch a {
	case GetObject, GetObjectVersion:
		return acl.Read
	case GetObjectACL, GetObjectVersionACL:
		return acl.ReadACL
	case PutObjectACL, PutObjectVersionACL:
		return acl.WriteACL
	default:
		return ""
	}
}
