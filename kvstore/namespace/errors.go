package namespace

import "errors"

// Refusals of what the caller asked for. Nothing has changed after any of them.
// Failures of the store itself are kvstore's errors.
var (
	ErrNoNamespace = errors.New("no such namespace")
	ErrExists      = errors.New("the namespace already exists")
	ErrID          = errors.New("invalid namespace id")
	ErrTitle       = errors.New("invalid namespace title")
	ErrTooMany     = errors.New("too many namespaces")

	ErrNoKey            = errors.New("no such key")
	ErrKey              = errors.New("invalid key")
	ErrKeyTooLong       = errors.New("the key is too long")
	ErrValueTooLarge    = errors.New("the value is too large")
	ErrIncomplete       = errors.New("the value does not have its declared length")
	ErrMetadata         = errors.New("the metadata is not JSON")
	ErrMetadataTooLarge = errors.New("the metadata is too large")
	ErrExpiration       = errors.New("invalid expiration")
	ErrTTL              = errors.New("invalid expiration_ttl")
	ErrPrecondition     = errors.New("the key's condition does not hold")
	ErrBulkTooLarge     = errors.New("too many keys in one call")
	ErrCursor           = errors.New("invalid cursor")
	ErrLimit            = errors.New("invalid limit")
	ErrContended        = errors.New("too many writes to the same key at once")
)
