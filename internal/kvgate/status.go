package kvgate

import (
	"errors"
	"net/http"
	"slices"

	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Status returns the HTTP status that stands for an error of the gate's.
func Status(err error) int {
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	switch {
	case is(kvstore.ErrUnknown, kvstore.ErrCorrupt): // whatever else they wrap
		return http.StatusInternalServerError
	case is(namespace.ErrNoKey, namespace.ErrNoNamespace):
		return http.StatusNotFound
	case is(access.ErrDenied):
		return http.StatusForbidden
	case is(namespace.ErrPrecondition):
		return http.StatusPreconditionFailed
	case is(namespace.ErrKeyTooLong):
		return http.StatusRequestURITooLong
	case is(namespace.ErrValueTooLarge, namespace.ErrMetadataTooLarge, ErrReadTooLarge):
		return http.StatusRequestEntityTooLarge
	case is(namespace.ErrExists, namespace.ErrID, namespace.ErrTitle, namespace.ErrTooMany, namespace.ErrKey,
		namespace.ErrIncomplete, namespace.ErrMetadata, namespace.ErrExpiration, namespace.ErrTTL,
		namespace.ErrBulkTooLarge, namespace.ErrCursor, namespace.ErrLimit):
		return http.StatusBadRequest
	case is(namespace.ErrContended):
		return http.StatusTooManyRequests
	case is(kvstore.ErrBusy, kvstore.ErrReadOnly, kvstore.ErrUnavailable, vfs.ErrUnreachable):
		return http.StatusServiceUnavailable
	case is(kvstore.ErrNoSpace):
		return http.StatusInsufficientStorage
	default:
		return http.StatusInternalServerError
	}
}
