// Package grants serves the operations that say who may use a bucket: ACLs,
// the policy, ownership controls and the public access block.
package grants

import (
	"context"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/policy"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
)

// GetBucketACL serves GetBucketAcl.
func GetBucketACL(_ context.Context, c *call.Call) (*web.Response, error) {
	b := c.Session.Bucket
	return render(b.Owner, inEffect(b, b.Config.Access.ACL)), nil
}

// PutBucketACL serves PutBucketAcl.
func PutBucketACL(ctx context.Context, c *call.Call) (*web.Response, error) {
	asked, err := read(c)
	if err != nil {
		return nil, err
	}
	owner := c.Session.Bucket.Owner
	return call.OK(), configure(ctx, c, func(s *policy.Settings) error {
		grants, err := asked.resolve(owner, owner)
		if err != nil {
			return err
		}
		s.ACL = grants
		return c.Session.CheckACL(ctx, s, grants)
	})
}

// GetObjectACL serves GetObjectAcl.
func GetObjectACL(ctx context.Context, c *call.Call) (*web.Response, error) {
	o, err := c.Session.Stat(ctx)
	if err != nil {
		return nil, err
	}
	b := c.Session.Bucket
	response := render(access.OwnerOf(b, o), inEffect(b, o.ACL))
	c.Session.AddVersion(&response.Header, o)
	return response, nil
}

// PutObjectACL serves PutObjectAcl.
func PutObjectACL(ctx context.Context, c *call.Call) (*web.Response, error) {
	asked, err := read(c)
	if err != nil {
		return nil, err
	}
	b := c.Session.Bucket
	o, err := c.Session.Amend(ctx, func(o *blobstore.Object) (err error) {
		if o.ACL, err = asked.resolve(access.OwnerOf(b, o), b.Owner); err != nil {
			return err
		}
		return c.Session.CheckACL(ctx, &b.Config.Access, o.ACL)
	})
	if err != nil {
		return nil, err
	}
	response := call.OK()
	c.Session.AddVersion(&response.Header, o)
	return response, nil
}

// inEffect hides a list that is kept only in case ACLs are turned on again.
func inEffect(b *blobstore.Bucket, grants acl.List) acl.List {
	if b.Config.Access.Ownership == policy.BucketOwnerEnforced {
		return nil
	}
	return grants
}

func configure(ctx context.Context, c *call.Call, edit func(*policy.Settings) error) error {
	return c.Session.Store().Configure(ctx, c.Session.Bucket, func(config *blobstore.BucketConfig) error {
		return edit(&config.Access)
	})
}
