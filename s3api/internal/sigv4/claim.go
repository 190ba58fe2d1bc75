// Package sigv4 checks AWS Signature Version 4, in a header, in a presigned
// URL, on a form's policy and on the chunks of a body.
package sigv4

import (
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

const (
	// Algorithm starts the Authorization header of a signed request.
	Algorithm = "AWS4-HMAC-SHA256"

	// UnsignedPayload stands in for the hash of a body that is not signed.
	UnsignedPayload = "UNSIGNED-PAYLOAD"

	// PayloadHeader carries the body's hash, or says how the body is framed.
	PayloadHeader = "x-amz-content-sha256"

	emptyHash   = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	scopeSuffix = "/s3/aws4_request"

	maxRegionBytes = 64 // regions are kept in the key cache
)

// Claim is what a request says about its own signature. It proves nothing
// until a Verifier has checked it.
type Claim struct {
	AccessKey string

	day, region   string
	stamp         string // the time of signing, in stampLayout
	signedHeaders string
	signature     string
	payloadHash   string
	presigned     bool
}

// FromHeader reads the claim in an Authorization header that starts with
// Algorithm, and refuses one that was not made about now.
func FromHeader(r *web.Request, authorization string, now time.Time) (Claim, error) {
	var c Claim
	var credential string
	for field := range strings.SplitSeq(strings.TrimPrefix(authorization, Algorithm), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(field), "="); name {
		case "Credential":
			credential = value
		case "SignedHeaders":
			c.signedHeaders = value
		case "Signature":
			c.signature = value
		}
	}
	if credential == "" || c.signedHeaders == "" || c.signature == "" {
		return c, s3err.New(s3err.AuthorizationHeaderMalformed,
			"The Authorization header must have a Credential, SignedHeaders and a Signature.")
	}
	var err error
	if c.stamp, err = Stamp(r.Header, now); err != nil {
		return c, err
	}
	if err := c.readCredential(credential, s3err.AuthorizationHeaderMalformed); err != nil {
		return c, err
	}
	if c.payloadHash = r.Header.Get(PayloadHeader); c.payloadHash == "" {
		if r.Length != 0 {
			return c, s3err.New(s3err.InvalidRequest, "A signed request with a body needs the header %s.", PayloadHeader)
		}
		c.payloadHash = emptyHash // curl leaves the header out
	}
	return c, nil
}

// Presigned reports whether a query carries any part of a signature.
func Presigned(q uri.Query) bool {
	return q.Has("X-Amz-Algorithm") || q.Has("X-Amz-Credential") || q.Has("X-Amz-Signature")
}

// FromQuery reads the claim in a presigned URL, and refuses one that is not
// valid now.
func FromQuery(r *web.Request, q uri.Query, now time.Time) (Claim, error) {
	const malformed = s3err.AuthorizationQueryParametersError
	c := Claim{
		stamp:         q.Get("X-Amz-Date"),
		signedHeaders: q.Get("X-Amz-SignedHeaders"),
		signature:     q.Get("X-Amz-Signature"),
		payloadHash:   UnsignedPayload,
		presigned:     true,
	}
	if q.Get("X-Amz-Algorithm") != Algorithm {
		return c, s3err.New(malformed, "X-Amz-Algorithm must be %s.", Algorithm)
	}
	if c.signedHeaders == "" || c.signature == "" {
		return c, s3err.New(malformed, "A presigned URL needs X-Amz-SignedHeaders and X-Amz-Signature.")
	}
	if err := checkLifetime(c.stamp, q.Get("X-Amz-Expires"), now); err != nil {
		return c, err
	}
	if hash, ok := q.Lookup("X-Amz-Content-Sha256"); ok {
		c.payloadHash = hash
	} else if c.signs(PayloadHeader) {
		c.payloadHash = r.Header.Get(PayloadHeader)
	}
	err := c.readCredential(q.Get("X-Amz-Credential"), malformed)
	return c, err
}

// readCredential parses KEY/DAY/REGION/s3/aws4_request from the right, since a
// key may hold slashes. Any region will do: clients disagree on the default.
func (c *Claim) readCredential(credential string, malformed s3err.Code) error {
	rest, ok := strings.CutSuffix(credential, scopeSuffix)
	rest, c.region = cutLast(rest)
	c.AccessKey, c.day = cutLast(rest)
	switch {
	case !ok || c.AccessKey == "":
		return s3err.New(malformed, "The credential must have the form ACCESS_KEY/YYYYMMDD/REGION%s.", scopeSuffix)
	case c.day != c.stamp[:dayLength]:
		return s3err.New(malformed, "The credential's date is not the day of the request, %s.", c.stamp[:dayLength])
	case len(c.region) > maxRegionBytes:
		return s3err.New(malformed, "The credential's region is longer than %d bytes.", maxRegionBytes)
	}
	return nil
}

func cutLast(s string) (before, after string) {
	i := strings.LastIndexByte(s, '/')
	return s[:max(i, 0)], s[i+1:]
}

// signs reports whether the signature covers a header.
func (c *Claim) signs(header string) bool {
	for name := range strings.SplitSeq(c.signedHeaders, ";") {
		if name == header {
			return true
		}
	}
	return false
}
