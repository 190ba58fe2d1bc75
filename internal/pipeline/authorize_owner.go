package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/policy"
)

// ownership returns the owner and the ACL of an object that the call writes.
func (s *Session) ownership() (owner string, grants acl.List) {
	if s.rights.owner != "" {
		return s.rights.owner, s.rights.grants
	}
	return s.writer(), nil
}

// writer returns who owns what the caller writes. Callers with no standing of
// their own in the bucket write on behalf of its owner.
func (s *Session) writer() string {
	b, c := s.Bucket, s.call.Caller
	if c.Root || c.Anonymous() || c.Invited(b) || b.Config.Access.Ownership == policy.BucketOwnerEnforced {
		return b.Owner
	}
	return c.User
}

// admitWrite judges the tags and works out the ACL that a write's headers ask for.
func (s *Session) admitWrite(ctx context.Context) error {
	if s.header().Get(taggingHeader) != "" && !s.allowed(access.PutObjectTagging, s.call.Key) && !s.scriptIsGatekeeper() {
		return fmt.Errorf("%w: tags need the right %s", access.ErrDenied, access.PutObjectTagging)
	}
	asked, err := acl.RequestOf(s.header())
	if err != nil || asked.Empty() {
		return err
	}
	b, owner := s.Bucket, s.writer()
	grants, err := asked.For(owner, b.Owner)
	if err != nil {
		return err
	}
	ownership := b.Config.Access.Ownership
	handsOver := asked.Canned == acl.BucketOwnerFullControl ||
		slices.Equal(grants, acl.List{{User: b.Owner, Permission: acl.FullControl}})
	if handsOver && (ownership == policy.BucketOwnerEnforced || ownership == policy.BucketOwnerPreferred) {
		s.rights.owner = b.Owner
		return nil
	}
	if q := s.question(access.PutObjectACL, s.call.Key); grants != nil && q.Forbidden() {
		return access.ErrDenied
	}
	if !grants.OnlyFor(owner, b.Owner) && !s.allowed(access.PutObjectACL, s.call.Key) && !s.scriptIsGatekeeper() {
		return fmt.Errorf("%w: an ACL that lets others in needs the right %s", access.ErrDenied, access.PutObjectACL)
	}
	s.rights.owner, s.rights.grants = owner, grants
	return s.CheckACL(ctx, &b.Config.Access, grants)
}

// CheckACL fails unless a bucket with these settings takes the list, for itself
// or for an object.
func (s *Session) CheckACL(ctx context.Context, settings *policy.Settings, grants acl.List) error {
	switch {
	case settings.Ownership == policy.BucketOwnerEnforced:
		return acl.ErrDisabled
	case settings.Blocked().BlockPublicACLs && grants.Public():
		return fmt.Errorf("%w: the bucket blocks public ACLs", access.ErrDenied)
	}
	for _, g := range grants {
		if g.User == "" || g.User == s.call.Caller.User || s.Bucket != nil && g.User == s.Bucket.Owner {
			continue
		}
		exists, err := s.pipeline.keys.HasUser(ctx, g.User)
		if err != nil {
			return fmt.Errorf("look up a grantee: %w", err)
		}
		if !exists {
			return fmt.Errorf("%w: there is no user %.64q", acl.ErrInvalid, g.User)
		}
	}
	return nil
}
