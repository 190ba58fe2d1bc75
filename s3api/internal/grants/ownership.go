package grants

import (
	"context"

	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/policy"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

const (
	ownershipRoot   = "OwnershipControls"
	ownershipHeader = "x-amz-object-ownership"
	ownershipRules  = "ObjectWriter, BucketOwnerPreferred or BucketOwnerEnforced"
)

// GetOwnership serves GetBucketOwnershipControls.
func GetOwnership(_ context.Context, c *call.Call) (*web.Response, error) {
	ownership := c.Session.Bucket.Config.Access.Ownership
	if ownership == "" {
		return nil, s3err.New(s3err.OwnershipControlsNotFoundError, "The bucket has no ownership controls.")
	}
	w := xmlio.NewWriter(ownershipRoot)
	w.Open("Rule")
	w.Text("ObjectOwnership", string(ownership))
	w.Close("Rule")
	return w.Response(), nil
}

// PutOwnership serves PutBucketOwnershipControls.
func PutOwnership(ctx context.Context, c *call.Call) (*web.Response, error) {
	var document struct {
		Rules []policy.Ownership `xml:"Rule>ObjectOwnership"`
	}
	if err := c.ReadXML(ownershipRoot, call.MaxSettingsBytes, &document); err != nil {
		return nil, err
	}
	if len(document.Rules) != 1 || !document.Rules[0].Valid() {
		return nil, s3err.New(s3err.MalformedXML, "There must be one rule: %s.", ownershipRules)
	}
	return call.OK(), setOwnership(ctx, c, document.Rules[0])
}

// DeleteOwnership serves DeleteBucketOwnershipControls.
func DeleteOwnership(ctx context.Context, c *call.Call) (*web.Response, error) {
	return call.NoContent(), setOwnership(ctx, c, "")
}

func setOwnership(ctx context.Context, c *call.Call, ownership policy.Ownership) error {
	return configure(ctx, c, func(s *policy.Settings) error {
		s.Ownership = ownership
		return checkOwnership(s, c.Session.Bucket.Owner)
	})
}

func checkOwnership(s *policy.Settings, owner string) error {
	if s.Ownership == policy.BucketOwnerEnforced && !s.ACL.OnlyFor(owner) {
		return s3err.New(s3err.InvalidBucketACLWithObjectOwnership, "BucketOwnerEnforced needs a bucket whose ACL is private.")
	}
	return nil
}

// OfNewBucket returns the settings that CreateBucket's headers ask for.
func OfNewBucket(ctx context.Context, c *call.Call) (s policy.Settings, err error) {
	asked, err := acl.RequestOf(c.Header)
	if err != nil {
		return s, err
	}
	owner := c.Caller.User
	if s.ACL, err = asked.For(owner, owner); err != nil {
		return s, err
	}
	if err := c.Session.CheckACL(ctx, &s, s.ACL); err != nil {
		return s, err
	}
	if s.Ownership = policy.Ownership(c.Header.Get(ownershipHeader)); s.Ownership != "" && !s.Ownership.Valid() {
		return s, s3err.Argument(ownershipHeader, string(s.Ownership), "The ownership must be "+ownershipRules+".")
	}
	return s, checkOwnership(&s, owner)
}
