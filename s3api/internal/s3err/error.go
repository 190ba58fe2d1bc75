// Package s3err holds the errors of the S3 protocol and renders them.
package s3err

import (
	"fmt"

	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/s3api/internal/xmlio"
)

// Error is a refusal in the terms that S3 clients understand.
type Error struct {
	Status  int
	Code    Code
	Message string

	details []detail
}

type detail struct{ element, text string }

// New returns an error with the status that AWS gives its code.
func New(code Code, format string, args ...any) *Error {
	return &Error{Status: code.status(), Code: code, Message: fmt.Sprintf(format, args...)}
}

// Argument refuses the value of a header or query parameter.
func Argument(name, value, reason string) *Error {
	return New(InvalidArgument, "%s", reason).With("ArgumentName", name).With("ArgumentValue", value)
}

// Unsupported refuses a feature of S3 that ledge does not have.
func Unsupported(feature string) *Error {
	return New(NotImplemented, "ledge does not implement %s.", feature)
}

// With adds an element to the error's document, and returns e.
func (e *Error) With(element, text string) *Error {
	e.details = append(e.details, detail{element, text})
	return e
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Response renders the error. requestID may be empty.
func (e *Error) Response(requestID string) *web.Response {
	w := xmlio.NewBareWriter("Error")
	w.Text("Code", string(e.Code))
	w.Prose("Message", e.Message)
	for _, d := range e.details {
		w.Prose(d.element, d.text)
	}
	w.Optional("RequestId", requestID)
	response := w.Response()
	response.Status = e.Status
	return response
}
