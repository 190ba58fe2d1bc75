package namespace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of Workers KV.
const (
	MaxNamespaces    = 1000
	MaxTitleBytes    = 512
	MaxKeyBytes      = 512
	MaxValueBytes    = 25 << 20
	MaxMetadataBytes = 1024 // as compact JSON
	MinTTLSeconds    = 60
	MaxPageKeys      = 1000
	MaxBulkReads     = 100
	MaxBulkWrites    = 10_000

	maxSeconds = math.MaxInt32 // of an expiration or a TTL
)

// MaxIDBytes bounds an id that the caller chooses.
const MaxIDBytes = 128

// CheckKey refuses what cannot be a key.
func CheckKey(key string) error {
	switch {
	case key == "":
		return fmt.Errorf("%w: it cannot be empty", ErrKey)
	case key == "." || key == "..":
		return fmt.Errorf("%w: it cannot be %q", ErrKey, key)
	case len(key) > MaxKeyBytes:
		return fmt.Errorf("%w: it has %d bytes, where %d is the limit", ErrKeyTooLong, len(key), MaxKeyBytes)
	case !utf8.ValidString(key):
		return fmt.Errorf("%w: it is not UTF-8", ErrKey)
	}
	return nil
}

// Check refuses a pair that could not be stored at now, in seconds since 1970.
func (p Pair) Check(now int64) error {
	_, metadataErr := compactMetadata(p.Metadata)
	_, expiryErr := p.expiry(now)
	return cmp.Or(CheckKey(p.Key), checkSize(int64(len(p.Value))), metadataErr, expiryErr)
}

// CheckID refuses what cannot be a namespace's id.
func CheckID(id string) error { return checkName(ErrID, id, MaxIDBytes) }

// checkName refuses, as kind, an id or a title that could not be shown on one line.
func checkName(kind error, name string, limit int) error {
	switch {
	case name == "" || len(name) > limit:
		return fmt.Errorf("%w: it must have 1 to %d bytes", kind, limit)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%w: it must be UTF-8 with no control characters", kind)
	}
	return nil
}

func checkSize(size int64) error {
	if size > MaxValueBytes {
		return fmt.Errorf("%w: %d MiB is the limit", ErrValueTooLarge, MaxValueBytes>>20)
	}
	return nil
}

func checkBulk(keys int) error {
	if keys > MaxBulkWrites {
		return fmt.Errorf("%w: %d, where %d is the limit", ErrBulkTooLarge, keys, MaxBulkWrites)
	}
	return nil
}

// compactMetadata returns metadata as it is stored. JSON's null is none.
func compactMetadata(metadata json.RawMessage) (json.RawMessage, error) {
	if len(metadata) == 0 {
		return nil, nil
	}
	var compact bytes.Buffer
	switch err := json.Compact(&compact, metadata); {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrMetadata, err)
	case !utf8.Valid(metadata):
		return nil, fmt.Errorf("%w: it is not UTF-8", ErrMetadata)
	case compact.Len() > MaxMetadataBytes:
		return nil, fmt.Errorf("%w: it has %d bytes, where %d is the limit", ErrMetadataTooLarge, compact.Len(), MaxMetadataBytes)
	case compact.String() == "null":
		return nil, nil
	}
	return compact.Bytes(), nil
}

// expiry returns when a pair written now expires, or zero for never.
func (a Attributes) expiry(now int64) (int64, error) {
	switch {
	case a.TTL != 0 && (a.TTL < MinTTLSeconds || a.TTL > maxSeconds):
		return 0, fmt.Errorf("%w of %d: it must be from %d to %d seconds", ErrTTL, a.TTL, MinTTLSeconds, maxSeconds)
	case a.TTL != 0:
		return now + a.TTL, nil
	case a.Expiration != 0 && a.Expiration < now+MinTTLSeconds:
		return 0, fmt.Errorf("%w of %d: it must be at least %d seconds in the future", ErrExpiration, a.Expiration, MinTTLSeconds)
	case a.Expiration > now+maxSeconds:
		return 0, fmt.Errorf("%w of %d: it must be in seconds since 1970, and within 68 years", ErrExpiration, a.Expiration)
	}
	return a.Expiration, nil
}
