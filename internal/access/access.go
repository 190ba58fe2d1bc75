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

// Limits narrows what a key may do, whatever is granted to its user. A key that
// names any bucket or namespace reaches only what it names, of either kind.
type Limits struct {
	Buckets    []string `json:"buckets,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"` // by public id
	ReadOnly   bool     `json:"read_only,omitempty"`
}

// Confined reports whether the key reaches only the buckets and namespaces that it names.
func (c Caller) Confined() bool {
	return c.Limits != nil && len(c.Limits.Buckets)+len(c.Limits.Namespaces) > 0
}

// ReadOnly reports whether the key may change nothing.
func (c Caller) ReadOnly() bool { return c.Limits != nil && c.Limits.ReadOnly }

// Anonymous reports whether the request carried no credentials.
func (c Caller) Anonymous() bool { return c.User == "" }

// Reaches reports whether the key's limits let it near a bucket.
func (c Caller) Reaches(bucket string) bool {
	return !c.Confined() || slices.Contains(c.Limits.Buckets, bucket)
}

// Invited reports whether the key was made for a bucket of root's. Only root
// makes keys, so naming its own bucket is also a grant.
func (c Caller) Invited(b *blobstore.Bucket) bool {
	return c.Limits != nil && b.Owner == RootUser && slices.Contains(c.Limits.Buckets, b.Name)
}

// Owns reports whether the caller has the standing of the bucket's owner.
func (c Caller) Owns(b *blobstore.Bucket) bool { return c.Root || !c.Anonymous() && c.User == b.Owner }
