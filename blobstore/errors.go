package blobstore

import (
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/kvstore"
)

// Refusals of what the caller asked for. Nothing has changed after any of them.
var (
	ErrNoBucket       = errors.New("no such bucket")
	ErrBucketExists   = errors.New("the bucket already exists")
	ErrBucketName     = errors.New("invalid bucket name")
	ErrBucketNotEmpty = errors.New("the bucket is not empty")
	ErrTooManyBuckets = errors.New("too many buckets")
	ErrBucketState    = errors.New("the bucket's state does not allow that")
	ErrConfigTooLarge = errors.New("the bucket's configuration is too large")
	ErrQuota          = errors.New("the bucket's quota would be exceeded")

	ErrNoObject           = errors.New("no such object")
	ErrKey                = errors.New("invalid key")
	ErrKeyTooLong         = errors.New("the key is too long")
	ErrTooLarge           = errors.New("the object is too large")
	ErrAttributesTooLarge = errors.New("the object's metadata is too large")
	ErrIncomplete         = errors.New("the body does not have its declared length")
	ErrRange              = errors.New("the range is outside the object")
	ErrContended          = errors.New("too many writes to the same object at once")
	ErrReplaced           = blob.ErrGone

	ErrNoVersion = fmt.Errorf("%w: no such version", ErrNoObject)
	ErrVersionID = errors.New("invalid version id")
	ErrLocked    = errors.New("the version is protected by object lock")
	ErrNoLock    = errors.New("the bucket does not have object lock")

	ErrKeyRequired  = errors.New("the object is encrypted under a customer's key, which the request must carry")
	ErrKeyNotNeeded = errors.New("the object is not encrypted under a customer's key")
	ErrWrongKey     = errors.New("the customer's key is not the one that the object is encrypted under")

	ErrNoUpload     = errors.New("no such upload")
	ErrPartNumber   = errors.New("invalid part number")
	ErrPartOrder    = errors.New("the parts are not in ascending order")
	ErrInvalidPart  = errors.New("invalid part")
	ErrPartTooSmall = errors.New("a part is too small")
)

// Failures of the store itself.
var (
	ErrCorrupt  = kvstore.ErrCorrupt
	ErrReadOnly = kvstore.ErrReadOnly
	ErrBusy     = kvstore.ErrBusy
	ErrNoSpace  = kvstore.ErrNoSpace
	ErrUnknown  = kvstore.ErrUnknown // the write may have been applied, whatever else the error wraps
)
