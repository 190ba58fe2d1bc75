// Package access knows who a caller is and decides what it may do.
package access

import (
	"errors"
	"slices"

	"github.com/ledgestore/ledge/blobstore"
)

// ErrDenied means that the caller lacks the right to do what it asked.
var ErrDenied = errors.New("access denied")

// RootUser is the name of the user who may do everything.
const RootUser = "root"

// Caller is who sent a request. The zero Caller is anonymous.
type Caller struct {
	User      string
	AccessKey string
	Root      bool
	Limits    *Limits // nil if the key has all of its user's rights
}

// Limits narrows what a key may do, whatever is granted to its user.
type Limits struct {
	Buckets  []string `json:"buckets,omitempty"` // if any, the only ones
	ReadOnly bool     `json:"read_only,omitempty"`
}

// Anonymous reports whether the request carried no credentials.
func (c Caller) Anonymous() bool { return c.User == "" }

// Reaches reports whether the key's limits let it near a bucket.
func (c Caller) Reaches(bucket string) bool {
	return c.Limits == nil || len(c.Limits.Buckets) == 0 || slices.Contains(c.Limits.Buckets, bucket)
}

// Invited reports whether the key was made for a bucket of root's. Only root
// makes keys, so naming its own bucket is also a grant.
func (c Caller) Invited(b *blobstore.Bucket) bool {
	return c.Limits != nil && b.Owner == RootUser && slices.Contains(c.Limits.Buckets, b.Name)
}

// Owns reports whether the caller has the standing of the bucket's owner.
func (c Caller) Owns(b *blobstore.Bucket) bool { return c.Root || !c.Anonymous() && c.User == b.Owner }
