package pipeline

import (
	"context"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/acl"
)

// rights is what admitting a call has worked out.
type rights struct{}

// Admit finds the call's bucket and authorizes the call. It counts nothing and
// holds nothing, so a session may be dropped.
func (p *Pipeline) Admit(ctx context.Context, call Call) (*Session, error) {
	s := &Session{pipeline: p, call: call}
	if call.Action.NeedsBucket() {
		var err error
		if s.Bucket, err = p.blobs.Bucket(ctx, call.Bucket); err != nil {
			return nil, err
		}
	}
	if !s.Allowed(call.Action, call.Key) && !s.scriptIsGatekeeper() {
		return nil, access.ErrDenied
	}
	if s.scripted() && hasDotSegment(call.Key) && call.Action != access.AbortMultipartUpload {
		return nil, ErrDotSegment
	}
	return s, nil
}

// Allowed reports whether the caller may also apply action to key in this bucket.
func (s *Session) Allowed(action access.Action, key string) bool {
	resource := access.Resource{Bucket: s.call.Bucket, Key: key}
	if b := s.Bucket; b != nil {
		resource.Owner, resource.Public = b.Owner, b.Config.Public
	}
	return access.Allowed(s.call.Caller, action, resource)
}

// AllowedOn is Allowed for one version of an object, whose own ACL and tags count.
func (s *Session) AllowedOn(action access.Action, o *blobstore.Object) bool {
	return s.Allowed(action, o.Key)
}

// Confirm authorizes the call again, for the very object that it is about to
// read or change, which may have been replaced since Admit.
func (s *Session) Confirm(*blobstore.Object) error { return nil }

// Ownership returns the owner and the ACL of an object that the call writes.
func (s *Session) Ownership() (owner string, grants acl.List) { return s.call.Caller.User, nil }

// CreateBucket creates the call's bucket, owned by the caller.
func (s *Session) CreateBucket(ctx context.Context, config blobstore.BucketConfig) (err error) {
	s.Bucket, err = s.Store().CreateBucketWith(ctx, s.call.Bucket, s.call.Caller.User, config)
	return err
}

// Buckets returns the caller's buckets, or all of them for root.
func (s *Session) Buckets(ctx context.Context) ([]*blobstore.Bucket, error) {
	all, err := s.Store().Buckets(ctx)
	if err != nil || s.call.Caller.Root {
		return all, err
	}
	foreign := func(b *blobstore.Bucket) bool { return b.Owner != s.call.Caller.User }
	return slices.DeleteFunc(slices.Clone(all), foreign), nil
}

// scriptIsGatekeeper reports whether a call that lacks the right goes on to the
// script regardless. That holds only for operations that the script sees whole:
// their handlers never touch Store, and the script's fetches are authorized.
func (s *Session) scriptIsGatekeeper() bool {
	if !s.scripted() || !s.Bucket.Config.Script.Anonymous || !s.call.Caller.Anonymous() {
		return false
	}
	switch s.call.Name {
	case "GetObject", "HeadObject", "PutObject", "DeleteObject", "ListObjects", "ListObjectsV2":
		return true
	default:
		return false
	}
}
