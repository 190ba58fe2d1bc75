package pipeline

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/usage"
	"github.com/ledgestore/ledge/internal/web"
)

// Session is an admitted call. Its methods act on the call's bucket and key.
type Session struct {
	Bucket *blobstore.Bucket // nil if the action needs none

	pipeline *Pipeline
	call     Call
	rights   rights
}

// Store returns the store, for what no script sees: a bucket's configuration,
// tags, and the bookkeeping of uploads. Objects go through the other methods.
func (s *Session) Store() *blobstore.Store { return s.pipeline.blobs }

// admitAlso admits one more call of the same caller on the same bucket. It has
// no name, so no gatekeeping script can stand in for the caller's rights.
func (s *Session) admitAlso(ctx context.Context, action access.Action, key, version string, r *web.Request) (*Session, error) {
	if version != "" {
		if err := blobstore.CheckVersion(version); err != nil {
			return nil, err
		}
	}
	also, err := s.pipeline.Admit(ctx, Call{
		Operation: Operation{Action: action}, Caller: s.call.Caller, Bucket: s.call.Bucket, Key: key, Version: version, Request: r,
	})
	if err == nil && also.Bucket.ID != s.Bucket.ID {
		return nil, blobstore.ErrNoBucket
	}
	return also, err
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

func (s *Session) count(c usage.Counts) {
	by := usage.Key(s.call.Caller)
	if s.call.Script != "" {
		by = usage.Script(s.call.Script)
	}
	s.pipeline.meter.Record(usage.Bucket(s.Bucket, s.call.Caller.User), by, c)
}

func (s *Session) scripted() bool { return s.Bucket != nil && s.Bucket.Config.Script != nil }
