package blobstore

import (
	"context"
	"errors"
	"math"

	"github.com/ledgestore/ledge/kvstore"
)

// VersionListing is a page of versions and delete markers, by key and then newest first.
type VersionListing struct {
	Versions          []ListedVersion
	Prefixes          []string
	Truncated         bool
	Next, NextVersion string // where the next page starts, if Truncated
}

// ListedVersion is one entry of a VersionListing.
type ListedVersion struct {
	*Object
	Latest bool
}

// ListVersions returns a page of b's versions, as of one moment. With an
// afterVersion, it starts among the versions of opts.After and not behind them.
func (s *Store) ListVersions(ctx context.Context, b *Bucket, opts ListOptions, afterVersion string) (*VersionListing, error) {
	below, head, err := s.resumePoint(ctx, b, opts.After, afterVersion)
	if err != nil {
		if err := opts.excuse(opts.After, err); err != nil {
			return nil, err
		}
		below = 0 // the rest of that key goes with it
	}
	current, err := s.meta.Scan(ctx, objectKey(b, opts.Prefix))
	if err != nil {
		return nil, err
	}
	defer current.Close()
	kept := current.Beside(versionPrefix(b, opts.Prefix))
	defer kept.Close()
	all := &versions{current: objectEntries(b, current), kept: escapedEntries(b, kept, versionPrefix)}
	if err := all.start(b, opts.After, below); err != nil {
		return nil, err
	}

	page, w := &VersionListing{}, walk{ListOptions: opts}
	previous := opts.After
	err = w.run(all, func(key string) error {
		o, err := all.object()
		if err == nil {
			latest := key != previous || len(page.Versions) == 0 && o.sequence == head
			page.Versions = append(page.Versions, ListedVersion{o, latest})
		}
		previous = key
		return err
	})
	if err != nil {
		return nil, err
	}
	page.Prefixes, page.Truncated, page.Next = w.prefixes, w.truncated, w.next
	if n := len(page.Versions); n > 0 && page.Versions[n-1].Key == page.Next {
		page.NextVersion = page.Versions[n-1].Version
	}
	return page, nil
}

// resumePoint returns the sequence below which key's versions are still to be
// listed, and that of its newest.
func (s *Store) resumePoint(ctx context.Context, b *Bucket, key, version string) (below, head uint64, err error) {
	if version == "" || len(key) > MaxKeyBytes {
		return 0, 0, nil
	}
	h, err := s.loadHistory(ctx, b, key, true)
	if err != nil {
		return 0, 0, err
	}
	if version != NullVersion {
		return parseID(version), h.ledger.head, CheckVersion(version)
	}
	null, err := h.find(ctx, version)
	if null == nil { // its place went with it, and repeating beats skipping
		return math.MaxUint64, h.ledger.head, err
	}
	return null.sequence, h.ledger.head, nil
}

// versions merges the current objects with the records kept apart.
type versions struct{ current, kept *records }

func (v *versions) start(b *Bucket, key string, below uint64) error {
	if below == 0 {
		v.current.seek(objectKey(b, key+"\x00"))
		v.kept.seek(versionPrefix(b, key+"\x00"))
		return nil
	}
	v.kept.seek(versionKey(b, key, below-1))
	if v.current.seek(objectKey(b, key)); v.current.valid() && v.current.key() == key {
		o, err := decodeObject(v.current.cursor.Entry())
		if err != nil {
			return err
		}
		if o.sequence >= below {
			v.current.next()
		}
	}
	return nil
}

func (v *versions) ahead() *records {
	if !v.kept.valid() || v.current.valid() && v.current.key() <= v.kept.key() {
		return v.current
	}
	return v.kept
}

func (v *versions) object() (*Object, error) {
	return decodeObjectAs(v.key(), kvstore.Entry{Value: v.ahead().cursor.Value()})
}

func (v *versions) valid() bool { return v.ahead().valid() }
func (v *versions) key() string { return v.ahead().key() }
func (v *versions) next()       { v.ahead().next() }
func (v *versions) err() error  { return errors.Join(v.current.err(), v.kept.err()) }

func (v *versions) skip(prefix string) {
	v.current.skip(prefix)
	v.kept.skip(prefix)
}
