package pipeline

import (
	"slices"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
)

// allowed reports whether the caller may also apply action to key in this bucket.
func (s *Session) allowed(action access.Action, key string) bool {
	q := s.question(action, key)
	return q.Allowed()
}

// allowedOn is allowed for one version of an object, whose own ACL and tags count.
func (s *Session) allowedOn(action access.Action, o *blobstore.Object) bool {
	q := s.question(action, o.Key)
	q.Object = o
	return q.Allowed()
}

// confirm authorizes the call again, for the very object that it is about to
// read or change, which may have been replaced since Admit.
func (s *Session) confirm(o *blobstore.Object) error {
	return refusalUnless(s.allowedOn(s.action(), o))
}

// confirmChange judges a call by the tags or the lock that its body asked for.
func (s *Session) confirmChange(old, changed *blobstore.Object) error {
	q := s.question(s.action(), old.Key)
	if !q.Deferred {
		return nil
	}
	q.Object, q.Deferred = old, false
	q.Asked = web.Header{
		{Name: taggingHeader, Value: FormatTags(changed.Tags)},
		{Name: legalHoldHeader, Value: string(changed.LegalHold)},
	}
	if retention := changed.Retention; retention.Mode != "" {
		q.Asked.Add(lockModeHeader, string(retention.Mode))
		q.Asked.Add(lockUntilHeader, retention.Until.UTC().Format(time.RFC3339))
	}
	return refusalUnless(q.Allowed())
}

func (s *Session) question(action access.Action, key string) access.Question {
	c := &s.call
	q := access.Question{
		Caller: c.Caller, Action: action, Bucket: s.Bucket, Name: c.Bucket, Key: key,
		Writing: c.Action == access.PutObject, HTTP: c.Request,
	}
	if key == c.Key {
		q.Object, q.Version = s.rights.object, c.Version
	}
	if s.Bucket != nil && s.Bucket.Config.Access.Policy != nil {
		q.Asked = s.asked()
		q.Deferred = action == s.action() && (s.continuesUpload() || s.asksInBody())
		q.Creates = c.Name == "CompleteMultipartUpload" || c.Name != "CreateMultipartUpload" && !s.continuesUpload()
	}
	return q
}

// action is the right that the call needs.
func (s *Session) action() access.Action { return s.versioned(s.call.Action) }

func (s *Session) versioned(action access.Action) access.Action {
	if s.call.Version != "" {
		return action.Versioned()
	}
	return action
}

// asked returns the headers that describe what the call stores. Tags that a
// copy ignores must not meet a condition.
func (s *Session) asked() web.Header {
	h := s.header()
	if s.call.Name == "CopyObject" && h.Get("x-amz-tagging-directive") != "REPLACE" {
		h = slices.Clone(h)
		h.Delete(taggingHeader)
	}
	return h
}

// continuesUpload holds for a call whose object was described, and judged, when
// its upload began.
func (s *Session) continuesUpload() bool {
	name := s.call.Name
	return name == "UploadPart" || name == "UploadPartCopy" || name == "CompleteMultipartUpload"
}

// asksInBody holds for a call that confirmChange judges.
func (s *Session) asksInBody() bool {
	a := s.call.Action
	return a == access.PutObjectTagging || a == access.PutObjectRetention || a == access.PutObjectLegalHold
}

func (s *Session) header() web.Header {
	if s.call.Request == nil {
		return nil
	}
	return s.call.Request.Header
}
