package s3api

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/call"
	"github.com/ledgestore/ledge/s3api/internal/s3err"
)

// ErrorResponse renders a refusal that was made outside this package as an S3
// error document.
func ErrorResponse(status int, code, message string) *web.Response {
	return (&s3err.Error{Status: status, Code: s3err.Code(code), Message: message}).Response("")
}

func (x *Exchange) failure(ctx context.Context, err error) *web.Response {
	c := &x.call
	refusal, scripted := errors.AsType[*pipeline.Refusal](err)
	if scripted && refusal.Cause == nil && passesAsWritten(c, refusal) {
		return refusal.Response()
	}
	response := withSubject(*c.Explain(ctx, err), c).Response(c.ID)
	if scripted {
		keepHeaders(response, refusal.Header)
	}
	pipeline.DescribeMarker(&response.Header, err)
	if outside, ok := errors.AsType[*pipeline.RangeError](err); ok {
		response.Header.Set("content-range", "bytes */"+strconv.FormatInt(outside.Size, 10))
	}
	return response
}

// passesAsWritten reports whether a script's refusal needs no wrapping. A signed
// request comes from an S3 client, which shows only what is in an error document.
func passesAsWritten(c *call.Call, refusal *pipeline.Refusal) bool {
	return c.Caller.Anonymous() || bytes.Contains(refusal.Body, []byte("<Error>"))
}

// keepHeaders carries over a script's headers, but for those about its body.
func keepHeaders(response *web.Response, header web.Header) {
	for _, f := range header {
		if !strings.HasPrefix(f.Name, "content-") || f.Name == "content-security-policy" {
			response.Header.Add(f.Name, f.Value)
		}
	}
}

// withSubject names what an error is about, in the element that AWS uses.
func withSubject(e s3err.Error, c *call.Call) *s3err.Error {
	if c.Header.Has(call.SourceHeader) {
		return &e // it may be about either end of the copy
	}
	switch e.Code {
	case s3err.NoSuchKey:
		return e.With("Key", c.Key)
	case s3err.NoSuchVersion:
		return e.With("Key", c.Key).With("VersionId", c.Params.Get("versionId"))
	case s3err.NoSuchUpload:
		return e.With("UploadId", c.Params.Get("uploadId"))
	case s3err.InvalidRange:
		return e.With("RangeRequested", c.Header.Get("range"))
	case s3err.NoSuchBucket, s3err.BucketAlreadyExists, s3err.BucketNotEmpty, s3err.InvalidBucketName,
		s3err.NoSuchBucketPolicy, s3err.NoSuchCORSConfiguration, s3err.NoSuchWebsiteConfiguration,
		s3err.ObjectLockConfigurationNotFoundError:
		return e.With("BucketName", c.Bucket)
	default:
		return &e
	}
}
