// Package sigv2 checks AWS Signature Version 2, in a header, in a presigned URL
// and on a form's policy. It covers neither the host nor the body.
package sigv2

import (
	"strconv"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
	"github.com/ledgestore/ledge/s3api/internal/sigv4"
	"github.com/ledgestore/ledge/s3api/internal/uri"
)

// Scheme starts the Authorization header of a signed request.
const Scheme = "AWS"

// Claim is what a request says about its own signature. It proves nothing
// until it has been verified.
type Claim struct {
	AccessKey, Signature string

	date string // the line of the string to sign that binds it to a time
}

// FromHeader reads the claim in an Authorization header that starts with
// Scheme, and refuses one that was not made about now.
func FromHeader(h web.Header, authorization string, now time.Time) (Claim, error) {
	var c Claim
	c.AccessKey, c.Signature, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(authorization, Scheme)), ":")
	if c.AccessKey == "" || c.Signature == "" {
		return c, s3err.New(s3err.InvalidArgument, "The Authorization header must have the form AWS ACCESS_KEY:SIGNATURE.")
	}
	if !h.Has("x-amz-date") { // which is signed among the other x-amz-* headers
		c.date = h.Get("date")
	}
	_, err := sigv4.Stamp(h, now)
	return c, err
}

// Presigned reports whether a query names a key that signed it.
func Presigned(q uri.Query) bool { return q.Has("AWSAccessKeyId") }

// FromQuery reads the claim in a presigned URL, and refuses one that has expired.
func FromQuery(q uri.Query, now time.Time) (Claim, error) {
	c := Claim{
		AccessKey: q.Get("AWSAccessKeyId"),
		Signature: strings.ReplaceAll(q.Get("Signature"), " ", "+"), // some signers leave it unescaped
		date:      q.Get("Expires"),
	}
	end, err := strconv.ParseInt(c.date, 10, 64)
	if c.AccessKey == "" || c.Signature == "" || err != nil {
		return c, s3err.New(s3err.AccessDenied, "A presigned URL needs AWSAccessKeyId, Signature, and Expires in seconds since 1970.")
	}
	if now.Unix() >= end {
		return c, sigv4.Expired(time.Unix(max(end, 0), 0), now)
	}
	return c, nil
}

// FromForm reads the claim in a form's fields.
func FromForm(fields web.Header) (Claim, error) {
	c := Claim{AccessKey: fields.Get("awsaccesskeyid"), Signature: fields.Get("signature")}
	if c.AccessKey == "" || c.Signature == "" {
		return c, s3err.New(s3err.InvalidArgument, "A signed form needs the fields AWSAccessKeyId and signature, before its file.")
	}
	return c, nil
}
