package s3err

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/blobstore/outbox"
	"github.com/ledgestore/ledge/internal/access"
	"github.com/ledgestore/ledge/internal/acl"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/notify"
	"github.com/ledgestore/ledge/internal/pipeline"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
)

// From restates any error in S3's terms. What it does not recognize becomes an
// InternalError that reveals nothing.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if refusal, ok := errors.AsType[*pipeline.Refusal](err); ok && refusal.Cause == nil {
		return &Error{Status: refusal.Status, Code: codeOfScript(refusal.Status), Message: refusal.Error()}
	}
	if outside, ok := errors.AsType[*pipeline.RangeError](err); ok {
		return New(InvalidRange, "The requested range is not satisfiable").
			With("ActualObjectSize", strconv.FormatInt(outside.Size, 10))
	}
	if marker, ok := errors.AsType[*blobstore.MarkerError](err); ok && marker.Named {
		return New(MethodNotAllowed, "The version is a delete marker, which can only be deleted.").With("ResourceType", "DeleteMarker")
	}
	if err == access.ErrDenied { //nolint:errorlint // One that is wrapped says why, and keeps its words.
		return New(AccessDenied, "Access Denied")
	}
	for _, t := range translations() {
		if !errors.Is(err, t.cause) {
			continue
		}
		if t.message == ownWords {
			return New(t.code, "%v", err)
		}
		return New(t.code, "%s", t.message)
	}
	return New(InternalError, "The request failed. The server's log has the cause.")
}

// ownWords marks a cause that comes wrapped with the particulars.
const ownWords = ""

type translation struct {
	cause   error
	code    Code
	message string
}

func translations() []translation {
	return []translation{
		// First, since what they wrap would pass for a refusal that changed nothing.
		{blobstore.ErrUnknown, InternalError, "The store failed during the write, which may or may not have been applied."},
		{blobstore.ErrCorrupt, InternalError, "The stored data is damaged beyond what parity can repair."},

		{blobstore.ErrNoVersion, NoSuchVersion, "The specified version does not exist."},
		{blobstore.ErrNoObject, NoSuchKey, "The specified key does not exist."},
		{blobstore.ErrNoBucket, NoSuchBucket, "The specified bucket does not exist"},
		{blobstore.ErrNoUpload, NoSuchUpload, "The upload does not exist. It may have been aborted or completed."},
		{access.ErrDenied, AccessDenied, ownWords},
		{access.ErrNoKey, InvalidAccessKeyID, "The access key does not exist."},
		{pipeline.ErrPrecondition, PreconditionFailed, "At least one of the preconditions did not hold."},

		{blobstore.ErrBucketExists, BucketAlreadyExists, "Another user has a bucket with this name."},
		{blobstore.ErrBucketName, InvalidBucketName, ownWords},
		{blobstore.ErrBucketNotEmpty, BucketNotEmpty, "The bucket is not empty."},
		{blobstore.ErrTooManyBuckets, TooManyBuckets, ownWords},
		{blobstore.ErrQuota, QuotaExceeded, ownWords},

		{blobstore.ErrBucketState, InvalidBucketState, ownWords},
		{blobstore.ErrConfigTooLarge, InvalidRequest, ownWords},
		{notify.ErrInvalid, InvalidArgument, ownWords},

		{blobstore.ErrVersionID, InvalidArgument, "The version id is not valid."},
		{blobstore.ErrLocked, AccessDenied, ownWords},
		{blobstore.ErrNoLock, InvalidRequest, "The bucket has no object lock configuration."},
		{blobstore.ErrKeyRequired, InvalidRequest, ownWords},
		{blobstore.ErrKeyNotNeeded, InvalidRequest, ownWords},
		{blobstore.ErrWrongKey, InvalidRequest, ownWords},

		{acl.ErrInvalid, InvalidArgument, ownWords},
		{acl.ErrMixed, InvalidRequest, ownWords},
		{acl.ErrEmail, UnresolvableGrantByEmailAddress, ownWords},
		{acl.ErrDisabled, AccessControlListNotSupported, ownWords},

		{blobstore.ErrKey, InvalidArgument, ownWords},
		{blobstore.ErrKeyTooLong, KeyTooLongError, ownWords},
		{blobstore.ErrTooLarge, EntityTooLarge, ownWords},
		{blobstore.ErrIncomplete, IncompleteBody, "The body does not have the length that the request declared."},
		{blobstore.ErrAttributesTooLarge, MetadataTooLarge, ownWords},
		{blobstore.ErrPartOrder, InvalidPartOrder, ownWords},
		{blobstore.ErrInvalidPart, InvalidPart, ownWords},
		{blobstore.ErrPartTooSmall, EntityTooSmall, ownWords},
		{pipeline.ErrDotSegment, InvalidArgument, ownWords},
		{pipeline.ErrInvalidArgument, InvalidArgument, ownWords},
		{pipeline.ErrInvalidRequest, InvalidRequest, ownWords},
		{pipeline.ErrAlgorithm, InvalidEncryptionAlgorithmError, ownWords},
		{pipeline.ErrInvalidTag, InvalidTag, ownWords},
		{pipeline.ErrMetadataTooLarge, MetadataTooLarge, ownWords},

		{blobstore.ErrContended, ConditionalRequestConflict, "Other writes to this key kept coming first. Try again."},
		{outbox.ErrFull, SlowDown, ownWords},
		{pipeline.ErrSource, ServiceUnavailable, "The object could not be fetched from the bucket's import source."},
		{blobstore.ErrBusy, SlowDown, "The store is busy. Reduce the rate of requests."},
		{blobstore.ErrReadOnly, ServiceUnavailable, "The store is read-only, because too few drives can be written."},
		{kvstore.ErrUnavailable, ServiceUnavailable, "This node cannot reach the cluster's metadata. Try again, or try another node."},
		{vfs.ErrUnreachable, ServiceUnavailable, "The data is on nodes that cannot be reached. Try again."},
		{blobstore.ErrNoSpace, InsufficientStorage, "The store is full."},
		{invoke.ErrBusy, SlowDown, "The bucket's script is busy. Reduce the rate of requests."},
		{invoke.ErrFailed, InternalError, "The bucket's script failed. The server's log has the cause."},
	}
}

// codeOfScript picks the code that clients expect beside a script's status.
func codeOfScript(status int) Code {
	switch status {
	case http.StatusBadRequest:
		return InvalidRequest
	case http.StatusUnauthorized, http.StatusForbidden:
		return AccessDenied
	case http.StatusNotFound:
		return NoSuchKey
	case http.StatusMethodNotAllowed:
		return MethodNotAllowed
	case http.StatusPreconditionFailed:
		return PreconditionFailed
	case http.StatusRequestEntityTooLarge:
		return EntityTooLarge
	case http.StatusTooManyRequests:
		return SlowDown
	default:
		return ScriptRefused
	}
}
