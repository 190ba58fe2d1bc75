package s3api

import (
	"context"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/sigv2"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
)

// authenticate sets the caller of a signed request. Any other stays anonymous:
// a scheme that is not S3's, such as a bearer token, is left for a bucket's script.
func (h *Handler) authenticate(ctx context.Context, c *call.Call, path string, hosted bool, now time.Time) error {
	authorization := c.Header.Get("authorization")
	scheme, _, _ := strings.Cut(authorization, " ")
	inHeader := strings.HasPrefix(scheme, sigv2.Scheme)
	presigned4, presigned2 := sigv4.Presigned(c.Params), sigv2.Presigned(c.Params)

	var (
		claim4 sigv4.Claim
		claim2 sigv2.Claim
		err    error
	)
	switch {
	case inHeader && (presigned4 || presigned2), presigned4 && presigned2:
		err = s3err.New(s3err.InvalidArgument, "A request may have one signature, in its header or in its query.")
	case scheme == sigv4.Algorithm:
		claim4, err = sigv4.FromHeader(c.Request, authorization, now)
	case presigned4:
		claim4, err = sigv4.FromQuery(c.Request, c.Params, now)
	case scheme == sigv2.Scheme:
		claim2, err = sigv2.FromHeader(c.Header, authorization, now)
	case presigned2:
		claim2, err = sigv2.FromQuery(c.Params, now)
	case inHeader:
		err = s3err.Unsupported("signatures other than Version 2 and Version 4 (" + sigv4.Algorithm + ")")
	}
	switch {
	case err != nil:
		return err
	case claim4.AccessKey != "":
		return h.verify4(ctx, c, claim4, path)
	case claim2.AccessKey != "":
		return h.verify2(ctx, c, claim2, hosted)
	default:
		return nil
	}
}

func (h *Handler) verify4(ctx context.Context, c *call.Call, claim sigv4.Claim, path string) error {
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

func (h *Handler) verify2(ctx context.Context, c *call.Call, claim sigv2.Claim, hosted bool) error {
	key, err := h.keys.Lookup(ctx, claim.AccessKey)
	if err != nil {
		return err
	}
	// Version 2 signs x-amz-* parameters as the headers that they stand for.
	if err := adoptQueryHeaders(c); err != nil {
		return err
	}
	r := sigv2.Request{Method: c.Method, Header: c.Header, Resource: c.Path}
	if hosted {
		r.Resource = "/" + c.Bucket + c.Path
	}
	for _, p := range c.Params {
		if signedInVersion2(p.Name) {
			r.Subresources = append(r.Subresources, p)
		}
	}
	if err := claim.Verify(key.Secret, r); err != nil {
		return err
	}
	c.Caller = key.Caller
	return nil
}

// signedInVersion2 includes the subresources that are newer than Version 2, or
// the holder of a URL for an upload could add ?retention to it.
func signedInVersion2(param string) bool {
	switch param {
	case "list-type":
		return false // both kinds of listing need the same right
	case "partNumber", "versionId":
		return true
	default:
		return isSubresource(param) || strings.HasPrefix(param, "response-")
	}
}

// signerOf returns who signed a form's policy. A form without credentials is
// anonymous, whatever the request that carried it had.
func (h *Handler) signerOf(ctx context.Context, fields web.Header) (access.Caller, error) {
	var (
		accessKey string
		verify    func(secret, policy string) error
	)
	switch {
	case fields.Has("x-amz-signature") || fields.Has("x-amz-credential"):
		claim, err := sigv4.FromForm(fields)
		if err != nil {
			return access.Caller{}, err
		}
		accessKey, verify = claim.AccessKey, claim.VerifyText
	case fields.Has("signature") || fields.Has("awsaccesskeyid"):
		claim, err := sigv2.FromForm(fields)
		if err != nil {
			return access.Caller{}, err
		}
		accessKey, verify = claim.AccessKey, claim.VerifyText
	default:
		return access.Caller{}, nil
	}
	policy := fields.Get("policy")
	if policy == "" {
		return access.Caller{}, s3err.Argument("policy", "", "A signed form needs the field policy, before its file.")
	}
	key, err := h.keys.Lookup(ctx, accessKey)
	if err != nil {
		return access.Caller{}, err
	}
	if err := verify(key.Secret, policy); err != nil {
		return access.Caller{}, err
	}
	return key.Caller, nil
}
