package pipeline

import (
	"fmt"
	"strings"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
)

const (
	lockModeHeader  = "x-amz-object-lock-mode"
	lockUntilHeader = "x-amz-object-lock-retain-until-date"
	legalHoldHeader = "x-amz-object-lock-legal-hold"
	bypassHeader    = "x-amz-bypass-governance-retention" //nolint:gosec // Not a password.
)

func retentionOf(h web.Header) (blobstore.Retention, error) {
	mode, date := blobstore.LockMode(h.Get(lockModeHeader)), h.Get(lockUntilHeader)
	switch {
	case mode == "" && date == "":
		return blobstore.Retention{}, nil
	case mode == "" || date == "":
		return blobstore.Retention{}, fmt.Errorf("%w: %s and %s must come together", ErrInvalidArgument, lockModeHeader, lockUntilHeader)
	case mode != blobstore.Governance && mode != blobstore.Compliance:
		return blobstore.Retention{}, fmt.Errorf("%w: %s must be GOVERNANCE or COMPLIANCE", ErrInvalidArgument, lockModeHeader)
	}
	until, err := time.Parse(time.RFC3339, date)
	if err != nil {
		return blobstore.Retention{}, fmt.Errorf("%w: %s must be a time such as 2040-01-31T00:00:00Z", ErrInvalidArgument, lockUntilHeader)
	}
	return blobstore.Retention{Mode: mode, Until: until.UTC().Truncate(time.Millisecond)}, nil
}

// RetainUntil spells the end of a retention. It keeps the milliseconds: a client
// that sent back a rounded date would be shortening the retention.
func RetainUntil(r blobstore.Retention) string {
	return r.Until.UTC().Format("2006-01-02T15:04:05.000Z")
}

func legalHoldOf(h web.Header) (blobstore.Hold, error) {
	hold := blobstore.Hold(h.Get(legalHoldHeader))
	if hold != "" && hold != blobstore.HoldOn && hold != blobstore.HoldOff {
		return "", fmt.Errorf("%w: %s must be ON or OFF", ErrInvalidArgument, legalHoldHeader)
	}
	return hold, nil
}

// checkLock refuses a lock that the caller may not set, or that is already over.
func (s *Session) checkLock(a blobstore.Attributes) error {
	retained := a.Retention.Mode != ""
	switch {
	case retained && !s.allowed(access.PutObjectRetention, s.call.Key),
		a.LegalHold != "" && !s.allowed(access.PutObjectLegalHold, s.call.Key):
		return access.ErrDenied
	case retained && !a.Retention.Until.After(s.Store().Now()):
		return fmt.Errorf("%w: %s must be in the future", ErrInvalidArgument, lockUntilHeader)
	}
	return nil
}

// addLock tells a reader as much of o's lock as it may ask for.
func (s *Session) addLock(h *web.Header, o *blobstore.Object) {
	if r := o.Retention; r.Mode != "" && s.allowedOn(access.GetObjectRetention, o) {
		h.Add(lockModeHeader, string(r.Mode))
		h.Add(lockUntilHeader, RetainUntil(r))
	}
	if o.LegalHold != "" && s.allowedOn(access.GetObjectLegalHold, o) {
		h.Add(legalHoldHeader, string(o.LegalHold))
	}
}

// bypassesGovernance reports whether the caller asks to override a retention in
// governance mode, and may.
func (s *Session) bypassesGovernance() bool {
	return strings.EqualFold(s.call.Request.Header.Get(bypassHeader), "true") &&
		s.allowed(access.BypassGovernanceRetention, s.call.Key)
}
