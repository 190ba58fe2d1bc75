package blobstore

import (
	"context"
	"strings"
	"time"

	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/kvstore"
)

// MaxPageSize bounds a page of objects, uploads or parts.
const MaxPageSize = 1000

// pastPrefix, put after a prefix, sorts after every key that starts with it:
// no UTF-8 holds this byte.
const pastPrefix = "\xff"

// ListOptions selects a page of a listing.
type ListOptions struct {
	Prefix    string
	Delimiter string // keys that hold it after Prefix are rolled up into Prefixes
	After     string // only keys and prefixes that sort after it
	Limit     int    // of entries and prefixes together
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
	var objects []Summary
	owner := b.Owner
	w := walk{
		ListOptions: opts,
		recordOf:    func(key string) string { return objectKey(b, key) },
		keyOf:       func(record []byte) string { return string(record[objectKeyStart:]) },
		start:       objectKey(b, opts.After+"\x00"),
	}
	err := w.run(ctx, s.meta, func(key string, c *kvstore.Cursor) error {
		summary, err := decodeSummary(key, c.Value(), owner)
		objects, owner = append(objects, summary), summary.Owner
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Listing{Objects: objects, Prefixes: w.prefixes, Truncated: w.truncated, Next: w.next}, nil
}

// walk pages through records that sort by object key. It seeks past a rolled-up
// prefix, so a page costs the same however many keys lie behind it.
type walk struct {
	ListOptions
	recordOf func(keyPrefix string) string
	keyOf    func(record []byte) string
	start    string // the first record that may belong to the page

	prefixes  []string
	truncated bool
	next      string
}

func (w *walk) run(ctx context.Context, meta *kvstore.Store, visit func(key string, c *kvstore.Cursor) error) error {
	room := min(w.Limit, MaxPageSize)
	if room <= 0 {
		return nil
	}
	c, err := meta.Scan(ctx, w.recordOf(w.Prefix))
	if err != nil {
		return err
	}
	defer c.Close()
	var last string
	for c.Seek(w.start); c.Valid(); {
		key, rolledUp := w.rollUp(w.keyOf(c.Key()))
		if rolledUp && key <= w.After { // an earlier page had it
			c.Seek(w.recordOf(key) + pastPrefix)
			continue
		}
		if room == 0 {
			w.truncated, w.next = true, last
			break
		}
		last, room = key, room-1
		if rolledUp {
			w.prefixes = append(w.prefixes, key)
			c.Seek(w.recordOf(key) + pastPrefix)
			continue
		}
		if err := visit(key, c); err != nil {
			return err
		}
		c.Next()
	}
	return c.Err()
}

func (w *walk) rollUp(key string) (string, bool) {
	if w.Delimiter != "" {
		if i := strings.Index(key[len(w.Prefix):], w.Delimiter); i >= 0 {
			return key[:len(w.Prefix)+i+len(w.Delimiter)], true
		}
	}
	return key, false
}
