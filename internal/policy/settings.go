package policy

import "github.com/ledgestore/ledge/internal/acl"

// Settings is the part of a bucket's record that decides who may do what.
type Settings struct {
	Policy    *Policy   `json:"policy,omitempty"`
	ACL       acl.List  `json:"acl,omitzero"`
	Ownership Ownership `json:"ownership,omitempty"`
	Block     *Block    `json:"block,omitempty"`
}

// Ownership says who owns an object that another user writes to a bucket.
type Ownership string

// The rules, as S3 spells them. A bucket that has none is like ObjectWriter,
// except that its owner and its policy decide who reads any object.
const (
	ObjectWriter         Ownership = "ObjectWriter"
	BucketOwnerPreferred Ownership = "BucketOwnerPreferred" // if the writer gives it full control
	BucketOwnerEnforced  Ownership = "BucketOwnerEnforced"  // always, and no ACL counts
)

// Valid reports whether o is one of the three rules.
func (o Ownership) Valid() bool {
	return o == ObjectWriter || o == BucketOwnerPreferred || o == BucketOwnerEnforced
}

// Block is S3's public access block.
type Block struct {
	BlockPublicACLs       bool `json:"block_public_acls,omitempty"`       // refuse new ones
	IgnorePublicACLs      bool `json:"ignore_public_acls,omitempty"`      // and those that exist
	BlockPublicPolicy     bool `json:"block_public_policy,omitempty"`     // refuse a new one
	RestrictPublicBuckets bool `json:"restrict_public_buckets,omitempty"` // a public one grants nothing
}

// Blocked returns the public access block, which by default blocks nothing.
func (s *Settings) Blocked() Block {
	if s.Block == nil {
		return Block{}
	}
	return *s.Block
}
