package s3client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Object is one state of an object. Reads of it fail with ErrChanged once it has another.
type Object struct {
	Entry
	Header    http.Header // as HEAD gave it, with any checksum
	Encrypted bool        // at rest, by the service
	OpaqueTag bool        // its ETag is not made from MD5s, as under a KMS key

	tagged bool
}

// Stat describes an object, or fails with ErrNoObject.
func (b *Bucket) Stat(ctx context.Context, key string) (*Object, error) {
	head, err := b.api.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: &key, ChecksumMode: types.ChecksumModeEnabled})
	if answer := answerTo(err); answer != nil && answer.StatusCode == http.StatusBadRequest {
		return nil, cmp.Or(b.whyBad(ctx, key), explain(err))
	}
	if err != nil {
		return nil, explain(err)
	}
	raw, ok := middleware.GetRawResponse(head.ResultMetadata).(*smithyhttp.Response)
	if !ok || unquote(head.ETag) == "" || head.ContentLength == nil || *head.ContentLength < 0 {
		return nil, errors.New("the service gave no ETag or no size")
	}
	return &Object{
		Entry:     Entry{Key: key, Size: *head.ContentLength, ETag: unquote(head.ETag)},
		Header:    raw.Header,
		Encrypted: head.ServerSideEncryption != "",
		OpaqueTag: strings.HasPrefix(string(head.ServerSideEncryption), "aws:"),
		tagged:    aws.ToInt32(head.TagCount) > 0,
	}, nil
}

// whyBad asks for a byte of an object whose HEAD was a bad request, since only a
// GET's answer has a body to tell the cause. It returns nil if that succeeds.
func (b *Bucket) whyBad(ctx context.Context, key string) error {
	answer, err := b.api.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: &key, Range: aws.String("bytes=0-0")})
	if err == nil {
		_ = answer.Body.Close() // it was not even read
		return nil
	}
	var code string
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = refusal.ErrorCode()
	}
	switch err = explain(err); code {
	case "InvalidRequest":
		return fmt.Errorf("%w (%w)", ErrSealed, err)
	case "KeyTooLongError", "InvalidURI", "XMinioInvalidObjectName", "XMinioInvalidResourceName": // a key that the service could not hold
		return fmt.Errorf("%w (%w)", ErrNoObject, err)
	}
	return err
}

// PartSize returns the size of one part of a multipart object, from 1, or -1 if
// the service does not tell.
func (b *Bucket) PartSize(ctx context.Context, o *Object, number int) (int64, error) {
	head, err := b.api.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: &o.Key, PartNumber: aws.Int32(int32(number))})
	if answer := answerTo(err); answer != nil {
		switch answer.StatusCode {
		case http.StatusBadRequest, http.StatusRequestedRangeNotSatisfiable, http.StatusNotImplemented:
			return -1, nil
		}
	}
	switch {
	case err != nil:
		return 0, explain(err)
	case unquote(head.ETag) != o.ETag:
		return -1, nil // some give the part's own; a change shows when the bytes are read
	}
	return aws.ToInt64(head.ContentLength), nil
}
