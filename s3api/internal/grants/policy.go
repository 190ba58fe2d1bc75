package grants

import (
	"context"
	"net/http"

	"github.com/ledgestore/ledge/internal/policy"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/payload"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// GetPolicy serves GetBucketPolicy.
func GetPolicy(_ context.Context, c *call.Call) (*web.Response, error) {
	p := c.Session.Bucket.Config.Access.Policy
	if p == nil {
		return nil, s3err.New(s3err.NoSuchBucketPolicy, "The bucket has no policy.")
	}
	return web.NewResponse(http.StatusOK, "application/json", []byte(p.String())), nil
}

// PutPolicy serves PutBucketPolicy.
func PutPolicy(ctx context.Context, c *call.Call) (*web.Response, error) {
	body, err := payload.Open(c.Request, &c.Proof)
	if err != nil {
		return nil, err
	}
	text, err := body.ReadAll(call.MaxSettingsBytes)
	if err != nil {
		return nil, err
	}
	p, err := policy.Parse(text, c.Bucket)
	if err != nil {
		return nil, s3err.New(s3err.MalformedPolicy, "The policy is not valid: %v.", err)
	}
	return call.NoContent(), configure(ctx, c, func(s *policy.Settings) error {
		if s.Blocked().BlockPublicPolicy && p.Public() {
			return s3err.New(s3err.AccessDenied, "The bucket blocks public policies.")
		}
		s.Policy = p
		return nil
	})
}

// DeletePolicy serves DeleteBucketPolicy.
func DeletePolicy(ctx context.Context, c *call.Call) (*web.Response, error) {
	return call.NoContent(), configure(ctx, c, func(s *policy.Settings) error {
		s.Policy = nil
		return nil
	})
}

// GetPolicyStatus serves GetBucketPolicyStatus. Any way of being public counts.
func GetPolicyStatus(_ context.Context, c *call.Call) (*web.Response, error) {
	config := &c.Session.Bucket.Config
	w := xmlio.NewWriter("PolicyStatus")
	w.Bool("IsPublic", config.Public || config.Access.Policy.Public() || config.Access.ACL.Public())
	return w.Response(), nil
}
