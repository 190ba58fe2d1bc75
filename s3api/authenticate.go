package s3api

import (
	"context"
	"strings"
	"time"

	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
)

// authenticate sets the caller of a signed request. Any other stays anonymous.
func (h *Handler) authenticate(ctx context.Context, c *call.Call, path string, now time.Time) error {
	claim, err := claimOf(c, now)
	if err != nil || claim.AccessKey == "" {
		return err
	}
	key, err := h.keys.Lookup(ctx, claim.AccessKey)
	if err != nil {
		return err
	}
	c.Proof, err = h.verifier.Verify(claim, key.Secret, sigv4.Request{Request: c.Request, DecodedPath: path, Params: c.Params})
	if err != nil {
		return err
	}
	c.Caller = key.Caller
	return nil
}

// claimOf returns the zero Claim for a request without S3 credentials. A scheme
// that is not S3's, such as a bearer token, is left for a bucket's script.
func claimOf(c *call.Call, now time.Time) (sigv4.Claim, error) {
	authorization := c.Header.Get("authorization")
	scheme, _, _ := strings.Cut(authorization, " ")
	switch presigned := sigv4.Presigned(c.Params); {
	case scheme == sigv4.Algorithm && presigned:
		return sigv4.Claim{}, s3err.New(s3err.InvalidArgument, "A request may be signed in its header or in its query, not both.")
	case scheme == sigv4.Algorithm:
		return sigv4.FromHeader(c.Request, authorization, now)
	case presigned:
		return sigv4.FromQuery(c.Request, c.Params, now)
	case strings.HasPrefix(scheme, "AWS") || c.Params.Has("AWSAccessKeyId"):
		return sigv4.Claim{}, s3err.Unsupported("signatures other than Version 4 (" + sigv4.Algorithm + ")")
	default:
		return sigv4.Claim{}, nil
	}
}
