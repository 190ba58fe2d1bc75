package pipeline

import (
	"context"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
)

// Session is an admitted call. Its methods act on the call's bucket and key.
type Session struct {
	Bucket *blobstore.Bucket // nil if the action needs none

	pipeline *Pipeline
	call     Call
}

// Store returns the store, for what no script sees: a bucket's configuration,
// tags, and the bookkeeping of uploads. Objects go through the other methods.
func (s *Session) Store() *blobstore.Store { return s.pipeline.blobs }

// Allowed reports whether the caller may also apply action to key in this bucket.
func (s *Session) Allowed(action access.Action, key string) bool {
	resource := access.Resource{Bucket: s.call.Bucket, Key: key}
	if b := s.Bucket; b != nil {
		resource.Owner, resource.Public = b.Owner, b.Config.Public
	}
	return access.Allowed(s.call.Caller, action, resource)
}

// Settle counts the operation, given the status that the caller is about to
// get. Call it once.
func (s *Session) Settle(status int) {
	if billable(status) {
		s.count(usage.Operation(s.call.Class))
	}
}

// billable holds for an answer about an object, even "not found". A refused
// request, or a failure of ours, costs nothing.
func billable(status int) bool {
	return status < http.StatusBadRequest || status == http.StatusNotFound ||
		status == http.StatusPreconditionFailed || status == http.StatusRequestedRangeNotSatisfiable
}

// CreateBucket creates the call's bucket, owned by the caller.
func (s *Session) CreateBucket(ctx context.Context) (err error) {
	s.Bucket, err = s.Store().CreateBucket(ctx, s.call.Bucket, s.call.Caller.User)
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

func (s *Session) count(c usage.Counts) { s.pipeline.meter.Add(s.Bucket, c) }

func (s *Session) scripted() bool { return s.Bucket != nil && s.Bucket.Config.Script != nil }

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
