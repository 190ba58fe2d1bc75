package pipeline

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/acl"
)

// rights is what admitting a call has worked out.
type rights struct {
	object *blobstore.Object // the one that the call names, if it had to be looked at

	owner  string // of what the call writes, if it asks for an ACL
	grants acl.List
}

// Admit finds the call's bucket and authorizes the call. It counts nothing and
// holds nothing, so a session may be dropped.
func (p *Pipeline) Admit(ctx context.Context, call Call) (*Session, error) {
	s := &Session{pipeline: p, call: call}
	if call.Action.NeedsBucket() {
		var err error
		if s.Bucket, err = p.blobs.Bucket(ctx, call.Bucket); err != nil {
			return nil, err
		}
		if !s.ownedAsExpected() {
			return nil, access.ErrDenied
		}
	}
	if err := s.authorize(ctx); err != nil && (!errors.Is(err, access.ErrDenied) || !s.scriptIsGatekeeper()) {
		return nil, err
	}
	if call.Name == "GetObjectAttributes" && s.attributesForbidden() {
		return nil, access.ErrDenied
	}
	if s.scripted() && hasDotSegment(call.Key) && call.Action != access.AbortMultipartUpload {
		return nil, ErrDotSegment
	}
	if call.Action == access.PutObject && !s.continuesUpload() {
		if err := s.admitWrite(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.demandForConditions(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Session) ownedAsExpected() bool {
	name := "x-amz-expected-bucket-owner"
	if s.call.Action == access.GetObject && s.call.Request != nil && s.call.Request.Method == http.MethodPut {
		name = "x-amz-source-expected-bucket-owner"
	}
	expected := s.header().Get(name)
	return expected == "" || expected == s.Bucket.Owner
}

func (s *Session) authorize(ctx context.Context) error {
	q := s.question(s.action(), s.call.Key)
	q.AnyKey = s.call.Name == "DeleteObjects" // and each key is then judged by itself
	if s.needsObject() {
		return s.authorizeOnObject(ctx)
	}
	switch {
	case q.Allowed():
		return nil
	case q.AnyKey:
		q.Action = access.DeleteObjectVersion
	case q.Action.OnUpload():
		q.Initiator = s.beganUpload(ctx)
	}
	return refusalUnless(q.Allowed())
}

// attributesForbidden heeds a Deny of an action that needs no Allow of its own.
func (s *Session) attributesForbidden() bool {
	q := s.question(s.versioned(access.GetObjectAttributes), s.call.Key)
	return q.Forbidden()
}

// needsObject reports whether the decision must wait for a look at the object.
// Those who read most are spared it, and confirm still has the last word.
func (s *Session) needsObject() bool {
	b, caller := s.Bucket, s.call.Caller
	if b == nil {
		return false
	}
	if !b.Config.Access.Policy.ReadsTags() {
		if caller.Owns(b) || caller.Invited(b) || s.showsMissingKeys() && s.allowed(s.action(), s.call.Key) {
			return false
		}
	}
	return s.call.Action.InspectsObject()
}

// authorizeOnObject tells only a caller who could list a key that it is missing.
func (s *Session) authorizeOnObject(ctx context.Context) error {
	if s.onDemand() && s.allowed(s.action(), s.call.Key) {
		if err := s.demand(ctx); err != nil {
			return err
		}
	}
	o, err := s.Store().StatVersion(ctx, s.Bucket, s.call.Key, s.call.Version)
	if err == nil {
		s.rights.object = o
		return s.confirm(o)
	}
	if Status(err) >= http.StatusInternalServerError {
		return err
	}
	allowed := s.allowed(s.action(), s.call.Key)
	listing := s.question(access.ListBucket, "")
	listing.Prefix = s.call.Key
	switch {
	case allowed && s.showsMissingKeys():
		return nil
	case !listing.Allowed():
		return access.ErrDenied
	case allowed:
		return nil
	case s.scripted():
		return access.ErrDenied // or the script's objects would seem to be missing
	default:
		return err
	}
}

// showsMissingKeys holds where readers expect a 404, or a script may supply the key.
func (s *Session) showsMissingKeys() bool {
	config := &s.Bucket.Config
	return s.call.Action == access.GetObject && (config.Public || config.Website != nil || config.Script != nil)
}

func (s *Session) beganUpload(ctx context.Context) bool {
	if s.call.Caller.Anonymous() || s.call.Request == nil {
		return false
	}
	query, err := url.ParseQuery(s.call.Request.Query)
	if err != nil {
		return false
	}
	upload, err := s.Store().Upload(ctx, s.Bucket, s.call.Key, query.Get("uploadId"))
	return err == nil && upload.Owner == s.call.Caller.User
}

// scriptIsGatekeeper reports whether a call that lacks the right goes on to the
// script regardless. That holds only for operations that the script sees whole:
// their handlers never touch Store, and the script's fetches are authorized.
func (s *Session) scriptIsGatekeeper() bool {
	if !s.scripted() || !s.Bucket.Config.Script.Anonymous || !s.call.Caller.Anonymous() {
		return false
	}
	switch s.call.Name {
	case "GetObject", "HeadObject", "PutObject", "PostObject", "DeleteObject", "ListObjects", "ListObjectsV2":
		return true
	default:
		return false
	}
}

func refusalUnless(allowed bool) error {
	if !allowed {
		return access.ErrDenied
	}
	return nil
}
