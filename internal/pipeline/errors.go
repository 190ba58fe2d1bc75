package pipeline

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/pipeline/internal/spool"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/web"
	"github.com/ledgestore/ledge/kvstore"
)

// The pipeline's own errors. Most come wrapped with the particulars.
var (
	ErrPrecondition     = errors.New("a precondition does not hold")
	ErrDotSegment       = errors.New(`a key in a bucket with a script cannot have "." or ".." as a segment`)
	ErrMetadataTooLarge = errors.New("metadata is too large")
	ErrInvalidTag       = errors.New("invalid tag")
	ErrInvalidArgument  = errors.New("invalid argument")
	ErrInvalidRequest   = errors.New("invalid request")
	ErrAlgorithm        = errors.New("the only encryption algorithm is " + cipherName)

	errMethod   = errors.New("a bucket serves GET, HEAD, PUT and DELETE of a key, and GET of / during a listing")
	errBodyGone = fmt.Errorf("%w: the request's body is no longer available", ErrInvalidArgument)
)

// RangeError means that a range lies outside the object.
type RangeError struct{ Size int64 }

func (e *RangeError) Error() string {
	return fmt.Sprintf("the range is outside the object's %d bytes", e.Size)
}

const maxMessageBytes = 1 << 10

// Refusal is an attached script's answer with a status of 400 or more. A
// redirect becomes a 403 where it answers a copy, a completion or a batch.
type Refusal struct { //nolint:errname // It is an answer first, and an error only to end the operation.
	Status int
	Header web.Header
	Body   []byte

	// Cause is set if the script passed on the bucket's own failure, such as
	// blobstore.ErrNoObject, which a protocol should then render as usual.
	Cause error

	// Missing is set on a 404 that follows the bucket's own for the same key,
	// even if the script rewrote it.
	Missing bool
}

// Error returns the start of the script's text, on one line.
func (r *Refusal) Error() string {
	if r.Cause != nil {
		return r.Cause.Error()
	}
	text := strings.ToValidUTF8(string(r.Body[:min(len(r.Body), maxMessageBytes)]), "")
	words := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) || c == ' ' })
	if len(words) == 0 {
		return fmt.Sprintf("the bucket's script answered with status %d", r.Status)
	}
	return strings.Join(words, " ")
}

func (r *Refusal) Unwrap() error { return r.Cause }

// Response returns the answer as the script gave it.
func (r *Refusal) Response() *web.Response {
	return &web.Response{
		Status: r.Status, Header: slices.Clone(r.Header),
		Body: web.NewBuffer(r.Body), Length: int64(len(r.Body)),
	}
}

// Status returns the HTTP status that stands for an error from a session.
func Status(err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Status
	}
	if _, ok := errors.AsType[*RangeError](err); ok {
		return http.StatusRequestedRangeNotSatisfiable
	}
	if marker, ok := errors.AsType[*blobstore.MarkerError](err); ok && marker.Named {
		return http.StatusMethodNotAllowed
	}
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	switch {
	case is(blobstore.ErrUnknown, blobstore.ErrCorrupt): // whatever else they wrap
		return http.StatusInternalServerError
	case is(blobstore.ErrNoObject, blobstore.ErrNoBucket, blobstore.ErrNoUpload):
		return http.StatusNotFound
	case is(access.ErrDenied, blobstore.ErrLocked, blobstore.ErrQuota):
		return http.StatusForbidden
	case is(ErrPrecondition):
		return http.StatusPreconditionFailed
	case is(ErrDotSegment, ErrMetadataTooLarge, ErrInvalidTag, ErrInvalidArgument, blobstore.ErrKey,
		blobstore.ErrKeyTooLong, blobstore.ErrTooLarge, blobstore.ErrIncomplete, blobstore.ErrAttributesTooLarge,
		blobstore.ErrInvalidPart, blobstore.ErrPartOrder, blobstore.ErrPartTooSmall, blobstore.ErrPartNumber,
		ErrInvalidRequest, ErrAlgorithm, blobstore.ErrVersionID, blobstore.ErrNoLock,
		blobstore.ErrKeyRequired, blobstore.ErrKeyNotNeeded, blobstore.ErrWrongKey,
		acl.ErrInvalid, acl.ErrMixed, acl.ErrEmail, acl.ErrDisabled):
		return http.StatusBadRequest
	case is(errMethod):
		return http.StatusMethodNotAllowed
	case is(blobstore.ErrContended):
		return http.StatusConflict
	case is(blobstore.ErrBusy, blobstore.ErrReadOnly, kvstore.ErrUnavailable, vfs.ErrUnreachable, invoke.ErrBusy, ErrSource):
		return http.StatusServiceUnavailable
	case is(blobstore.ErrNoSpace):
		return http.StatusInsufficientStorage
	default:
		return http.StatusInternalServerError
	}
}

// spoolError restates the spool's limits in terms that protocols know.
func spoolError(err error) error {
	switch {
	case errors.Is(err, spool.ErrFull):
		return fmt.Errorf("%w: %w", invoke.ErrBusy, err)
	case errors.Is(err, spool.ErrTooLarge):
		return fmt.Errorf("%w: %w", invoke.ErrFailed, err)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w: %w", blobstore.ErrNoSpace, err)
	default:
		return err
	}
}
