package s3client

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// What a service can say of an object.
var (
	ErrNoObject = errors.New("no such object")
	ErrChanged  = errors.New("the object changed while it was being read")
	ErrSealed   = errors.New("the object is archived, or under a customer's key")
)

// answerTo returns the response that err reports, or nil if none came.
func answerTo(err error) *smithyhttp.Response {
	if failure, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failure.Response != nil &&
		failure.Response.Response != nil && failure.Response.StatusCode != 0 {
		return failure.Response
	}
	return nil
}

// explain keeps the service's own words, without the SDK's layers around them.
func explain(err error) error {
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return unsent.Err
	}
	answer := answerTo(err)
	refusal, ok := errors.AsType[smithy.APIError](err)
	if answer == nil || !ok {
		return err
	}
	words := fmt.Sprintf("%d %.64s: %.300s", answer.StatusCode, refusal.ErrorCode(), refusal.ErrorMessage())
	switch status := answer.StatusCode; {
	case status == http.StatusNotFound && refusal.ErrorCode() != "NoSuchBucket":
		return fmt.Errorf("%w (%s)", ErrNoObject, words)
	case refusal.ErrorCode() == "InvalidObjectState":
		return fmt.Errorf("%w (%s)", ErrSealed, words)
	case status == http.StatusPreconditionFailed:
		return ErrChanged
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		return fmt.Errorf("access was refused (%s)", words)
	}
	return errors.New(words)
}
