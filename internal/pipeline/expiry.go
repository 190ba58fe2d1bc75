package pipeline

import (
	"net/url"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/expiry"
	"github.com/ledgestore/ledge/internal/web"
)

// addExpiration adds x-amz-expiration if a lifecycle rule will expire o. A call
// that names a version gets none, since the date holds only for the current one.
func (s *Session) addExpiration(h *web.Header, o *blobstore.Object) {
	rules := s.Bucket.Config.Lifecycle
	if rules == nil || s.call.Version != "" {
		return
	}
	if due := rules.Current(expiry.Subject(o)); due.Rule != nil {
		h.Add("x-amz-expiration", `expiry-date="`+web.Date(due.At)+`", rule-id="`+url.PathEscape(due.Rule.ID)+`"`)
	}
}

// AddAbortDate adds x-amz-abort-date and its rule's id if a lifecycle rule will abort u.
func (s *Session) AddAbortDate(h *web.Header, u *blobstore.Upload) {
	if due := s.Bucket.Config.Lifecycle.Upload(u.Key, u.Created); due.Rule != nil {
		h.Add("x-amz-abort-date", web.Date(due.At))
		h.Add("x-amz-abort-rule-id", url.PathEscape(due.Rule.ID))
	}
}
