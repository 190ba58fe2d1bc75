package blobstore

import (
	"fmt"
	"time"
)

// LockMode says who can lift a retention early.
type LockMode string

// The modes, as S3 spells them.
const (
	Governance LockMode = "GOVERNANCE" // a caller who may bypass it
	Compliance LockMode = "COMPLIANCE" // nobody
)

// LockConfig turns object lock on. With a Mode, new objects are retained by default.
type LockConfig struct {
	Mode  LockMode `json:"mode,omitempty"`
	Days  int      `json:"days,omitempty"`
	Years int      `json:"years,omitempty"`
}

// Retention keeps a version from being deleted. The zero Retention is none.
type Retention struct {
	Mode  LockMode
	Until time.Time // kept to the millisecond
}

// Hold is the state of a legal hold, which keeps a version until it is lifted.
type Hold string

// The states, as S3 spells them. A version that never had a hold has neither.
const (
	HoldOn  Hold = "ON"
	HoldOff Hold = "OFF"
)

func (r Retention) binds(now time.Time, bypassGovernance bool) bool {
	return r.Until.After(now) && (r.Mode == Compliance || !bypassGovernance)
}

// checkErasable refuses to destroy a version that is locked.
func (a Attributes) checkErasable(now time.Time, bypassGovernance bool) error {
	if a.LegalHold == HoldOn {
		return fmt.Errorf("%w: it is under a legal hold", ErrLocked)
	}
	if r := a.Retention; r.binds(now, bypassGovernance) {
		return fmt.Errorf("%w: it is retained in %s mode until %s", ErrLocked, r.Mode, r.Until.Format(time.RFC3339))
	}
	return nil
}

// checkChange lets a retention that binds be made longer, and nothing else.
func (r Retention) checkChange(next Retention, now time.Time, bypassGovernance bool) error {
	if r.binds(now, bypassGovernance) && (next.Mode != r.Mode || next.Until.Before(r.Until)) {
		return fmt.Errorf("%w: its %s retention can only be extended", ErrLocked, r.Mode)
	}
	return nil
}

func (a Attributes) checkLockable(b *Bucket) error {
	if b.Config.Lock == nil && (a.Retention.Mode != "" || a.LegalHold != "") {
		return ErrNoLock
	}
	return nil
}

// retention returns the default for an object that is written now.
func (c *LockConfig) retention(now time.Time) Retention {
	if c == nil || c.Mode == "" {
		return Retention{}
	}
	return Retention{Mode: c.Mode, Until: now.AddDate(c.Years, 0, c.Days)}
}
