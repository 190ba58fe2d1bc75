package access

import (
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/policy"
	"github.com/ledgestore/ledge/internal/web"
)

// Question asks whether a caller may apply an action.
type Question struct {
	Caller Caller
	Action Action
	Bucket *blobstore.Bucket // nil if the action needs none
	Name   string            // of the bucket
	Key    string
	AnyKey bool              // is there any key for which it may?
	Object *blobstore.Object // nil if there is none, or it has no say

	Initiator bool // the caller began the upload that is acted on
	Writing   bool // the action is part of storing an object

	// What only a policy looks at. See policy.Request.
	HTTP              *web.Request
	Version, Prefix   string
	Asked             web.Header
	Deferred, Creates bool
}

// Allowed is the one place that decides. In order: a key's limits and a Deny in
// the policy refuse, then any grant allows, and whatever is left is denied.
func (q *Question) Allowed() bool {
	c, b := q.Caller, q.Bucket
	switch {
	case q.Action == ListAllMyBuckets:
		return !c.Anonymous()
	case !c.Reaches(q.Name), c.ReadOnly() && !q.Action.reads():
		return false
	case q.Action == CreateBucket:
		return !c.Anonymous()
	case q.Action.onPolicy() && c.Owns(b):
		return true // no policy can lock its owner out
	}
	effect := q.effect()
	return effect != policy.Deny && (c.Root || q.grantedByBucket(effect) || q.grantedByACL())
}

// Forbidden reports whether the bucket's policy denies the action outright.
func (q *Question) Forbidden() bool { return q.effect() == policy.Deny }

func (q *Question) grantedByBucket(effect policy.Effect) bool {
	c, b, settings := q.Caller, q.Bucket, &q.Bucket.Config.Access
	restricted := settings.Blocked().RestrictPublicBuckets
	switch {
	case q.reservedForWriter():
		return false
	case c.Owns(b), q.Initiator:
		return true
	case effect == policy.Allow && (!restricted || !settings.Policy.Public()):
		return true
	case b.Config.Public && q.Action == GetObject && !restricted:
		return true
	default:
		return c.Invited(b) && q.Action != BypassGovernanceRetention && (q.Action.onObject() || q.Action.reads())
	}
}

// reservedForWriter reports whether the object belongs to another than the
// bucket's owner, who then cannot use or grant what the object's ACL governs.
func (q *Question) reservedForWriter() bool {
	if q.Object == nil || OwnerOf(q.Bucket, q.Object) == q.Bucket.Owner {
		return false
	}
	p := q.Action.objectPermission()
	return p != "" && (p != acl.Read || q.Bucket.Config.Access.Ownership != "")
}

func (q *Question) grantedByACL() bool {
	user, settings := q.Caller.User, &q.Bucket.Config.Access
	if settings.Ownership == policy.BucketOwnerEnforced {
		return false
	}
	ignorePublic := settings.Blocked().IgnorePublicACLs
	if q.Writing && (q.Action == PutObjectTagging || q.Action == PutObjectACL) {
		return settings.ACL.Gives(user, acl.Write, ignorePublic)
	}
	if p := q.Action.objectPermission(); p != "" {
		o := q.Object
		return o != nil && (user != "" && user == OwnerOf(q.Bucket, o) || o.ACL.Gives(user, p, ignorePublic))
	}
	p := q.Action.bucketPermission()
	return p != "" && settings.ACL.Gives(user, p, ignorePublic)
}

// OwnerOf returns the user who owns an object.
func OwnerOf(b *blobstore.Bucket, o *blobstore.Object) string {
	if o.Owner == "" || o.Owner == RootUser || b.Config.Access.Ownership == policy.BucketOwnerEnforced {
		return b.Owner
	}
	return o.Owner
}

func (q *Question) effect() policy.Effect {
	p := q.Bucket.Config.Access.Policy
	if p == nil {
		return policy.Silent
	}
	r := policy.Request{
		User: q.Caller.User, Action: string(q.Action), Bucket: q.Bucket.Name, Owner: q.Bucket.Owner,
		Key: q.Key, Version: q.Version, Prefix: q.Prefix, HTTP: q.HTTP, Now: time.Now(),
		Asked: q.Asked, Deferred: q.Deferred, Creates: q.Creates,
	}
	if r.HTTP == nil {
		r.HTTP = &web.Request{}
	}
	if q.AnyKey {
		r.Scope = policy.SomeObject
	} else if q.Action.onObject() {
		r.Scope = policy.OnObject
	}
	if o := q.Object; o != nil && p.ReadsTags() {
		r.Tags = make(map[string]string, len(o.Tags))
		for _, tag := range o.Tags {
			r.Tags[tag.Key] = tag.Value
		}
	}
	return p.Evaluate(&r)
}
