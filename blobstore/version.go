package blobstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// Versioning says what a write does to what was there.
type Versioning string

// The states, as S3 spells them.
const (
	Unversioned         Versioning = ""          // it is replaced
	VersioningEnabled   Versioning = "Enabled"   // it is kept
	VersioningSuspended Versioning = "Suspended" // the null version is replaced, and others are kept
)

// NullVersion is the id of a version that was written while versioning was off.
const NullVersion = "null"

// MarkerError is ErrNoObject for a version that is a delete marker.
type MarkerError struct {
	Version  string
	Modified time.Time
	Named    bool // the caller asked for this version, and not for the current one
}

func (e *MarkerError) Error() string { return "version " + e.Version + " is a delete marker" }
func (*MarkerError) Unwrap() error   { return ErrNoObject }

// A key's current object is in the same record whether or not its bucket is
// versioned, so reads and listings never step over history. Older versions and
// all delete markers are kept apart, newest first, by a rising sequence number.

func versionPrefix(b *Bucket, keyPrefix string) string {
	return escapedKey(keyspace.Version, b, keyPrefix)
}

func versionKey(b *Bucket, key string, sequence uint64) string {
	return ids.Key(versionPrefix(b, key)+endOfKey, ^sequence, "")
}

func decodeVersion(entry kvstore.Entry) (*Object, error) {
	return decodeObjectAs(unescapedKey([]byte(entry.Key)), entry)
}

// ledger sums up the records that a key has apart. It exists while there are
// any, and every change to them is conditional on it.
type ledger struct {
	kept     int64
	head     uint64 // the sequence of the key's newest version or marker
	null     uint64 // where the null version is, if it is kept apart
	revision kvstore.Revision
}

func ledgerKey(b *Bucket, key string) string { return ids.Key(keyspace.Ledger, b.ID, key) }

func (s *Store) loadLedger(ctx context.Context, b *Bucket, key string) (ledger, error) {
	entry, err := s.meta.Get(ctx, ledgerKey(b, key))
	if errors.Is(err, kvstore.ErrNotFound) {
		return ledger{}, nil
	}
	if err != nil {
		return ledger{}, err
	}
	in := wire.NewReader(entry.Value)
	l := ledger{kept: in.Int(), head: in.Uint(), null: in.Uint(), revision: entry.Revision}
	if err := in.Finish(); err != nil {
		return l, fmt.Errorf("%w: the versions of %q: %w", ErrCorrupt, key, err)
	}
	return l, nil
}

func (l ledger) encode() []byte {
	var w wire.Writer
	w.Int(l.kept)
	w.Uint(l.head)
	w.Uint(l.null)
	return w
}

// CheckVersion fails with ErrVersionID unless some version could have this id.
func CheckVersion(version string) error {
	if version != NullVersion && parseID(version) == 0 {
		return ErrVersionID
	}
	return nil
}

// StatVersion returns one version of an object, or for "" the current one. It
// fails with a *MarkerError if that is a delete marker.
func (s *Store) StatVersion(ctx context.Context, b *Bucket, key, version string) (*Object, error) {
	o, err := s.find(ctx, b, key)
	if err == nil && (o == nil || version != "" && o.Version != version) {
		o, err = s.findInHistory(ctx, b, key, version)
	}
	if err != nil {
		return nil, err
	}
	return o, checkFound(o, version)
}

func checkFound(o *Object, version string) error {
	switch {
	case o == nil && version == "":
		return ErrNoObject
	case o == nil:
		return ErrNoVersion
	case o.DeleteMarker:
		return &MarkerError{Version: o.Version, Modified: o.Modified, Named: version != ""}
	}
	return nil
}

// findInHistory reads several records, between which a version can move. So it
// believes that there is none only if two looks in a row saw the same state.
func (s *Store) findInHistory(ctx context.Context, b *Bucket, key, version string) (*Object, error) {
	if version == "" && b.Config.Versioning == Unversioned {
		return nil, nil
	}
	var previous *history
	for {
		h, err := s.loadHistory(ctx, b, key, true)
		if err != nil {
			return nil, err
		}
		o, err := h.find(ctx, version)
		if o != nil || err != nil || previous != nil && previous.read == h.read {
			return o, err
		}
		previous = h
	}
}
