package blobstore

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/cors"
	"github.com/ledgestore/ledge/internal/lifecycle"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/policy"
	"github.com/ledgestore/ledge/internal/website"
)

// BucketConfig is what can be changed about a bucket.
type BucketConfig struct {
	Public     bool              `json:"public,omitempty"`
	Access     policy.Settings   `json:"access,omitzero"`
	Versioning Versioning        `json:"versioning,omitempty"`
	Lock       *LockConfig       `json:"lock,omitempty"`
	Encrypt    bool              `json:"encrypt,omitempty"` // what does not say otherwise, under the store key
	Lifecycle  *lifecycle.Config `json:"lifecycle,omitempty"`
	CORS       []cors.Rule       `json:"cors,omitempty"`
	Tags       []Tag             `json:"tags,omitempty"`
	Website    *website.Config   `json:"website,omitempty"`
	Script     *Attachment       `json:"script,omitempty"`
	Import     *Import           `json:"import,omitempty"`
	Quota      Quota             `json:"quota,omitzero"`
	Notify     []notify.Rule     `json:"notify,omitempty"`
}

// Attachment names the script that intercepts a bucket's requests.
type Attachment struct {
	Name      string `json:"name"`
	Anonymous bool   `json:"anonymous,omitempty"` // it also gets unsigned requests that would be refused
}

// checkChange refuses what would break a promise that old has made.
func (c BucketConfig) checkChange(old BucketConfig) error {
	switch {
	case old.Versioning != Unversioned && c.Versioning == Unversioned:
		return fmt.Errorf("%w: versioning can be suspended, but not removed", ErrBucketState)
	case old.Lock != nil && c.Lock == nil:
		return fmt.Errorf("%w: object lock cannot be turned off", ErrBucketState)
	case c.Lock != nil && c.Versioning != VersioningEnabled:
		return fmt.Errorf("%w: object lock needs versioning to be enabled", ErrBucketState)
	}
	return nil
}
