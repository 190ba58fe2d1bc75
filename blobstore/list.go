package blobstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ledgestore/ledge/internal/checksum"
)

// MaxPageSize bounds a page of objects, uploads or parts.
const MaxPageSize = 1000

// ListOptions selects a page of a listing.
type ListOptions struct {
	Prefix    string
	Delimiter string // keys that hold it after Prefix are rolled up into Prefixes
	After     string // only keys and prefixes that sort after it
	Limit     int    // of entries and prefixes together

	// Damaged, if set, is told of each record that cannot be decoded, and the
	// listing goes on without it. Otherwise the listing fails with ErrCorrupt.
	Damaged func(key string, err error)
}

// excuse returns err, unless it is one for Damaged.
func (opts ListOptions) excuse(key string, err error) error {
	if opts.Damaged == nil || !errors.Is(err, ErrCorrupt) {
		return err
	}
	opts.Damaged(key, err)
	return nil
}

// Listing is a page of objects, in byte order.
type Listing struct {
	Objects   []Summary
	Prefixes  []string
	Truncated bool
	Next      string // the After of the next page, if Truncated
}

// Summary is what a listing says of an object.
type Summary struct {
	Key       string
	Size      int64
	ETag      string
	Modified  time.Time
	Owner     string
	Algorithm checksum.Algorithm
	Composite bool
}

// List returns a page of b's objects, as of one moment.
func (s *Store) List(ctx context.Context, b *Bucket, opts ListOptions) (*Listing, error) {
	c, err := s.meta.Scan(ctx, objectKey(b, opts.Prefix))
	if err != nil {
		return nil, err
	}
	defer c.Close()
	from, w := objectEntries(b, c), walk{ListOptions: opts}
	from.seek(objectKey(b, opts.After+"\x00"))
	var objects []Summary
	owner := b.Owner
	err = w.run(from, func(key string) error {
		summary, err := decodeSummary(key, c.Value(), owner)
		if err != nil {
			return err
		}
		if len(objects) == 16 { // it is no small page, so stop growing by steps
			objects = slices.Grow(objects, min(opts.Limit, MaxPageSize)-len(objects))
		}
		objects, owner = append(objects, summary), summary.Owner
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Listing{Objects: objects, Prefixes: w.prefixes, Truncated: w.truncated, Next: w.next}, nil
}
