package blobstore

import (
	"strings"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/kvstore"
)

// entries is things in the order of their object keys.
type entries interface {
	valid() bool
	key() string
	next()
	skip(prefix string) // past every key that starts with it
	err() error
}

// walk takes one page of entries. It seeks past a rolled-up prefix, so a page
// costs the same however many keys lie behind it.
type walk struct {
	ListOptions

	prefixes  []string
	truncated bool
	next      string
}

func (w *walk) run(from entries, visit func(key string) error) error {
	room := min(w.Limit, MaxPageSize)
	var last string
	for w.Limit > 0 && from.valid() {
		key, rolledUp := w.rollUp(from.key())
		if rolledUp && key <= w.After { // an earlier page had it
			from.skip(key)
			continue
		}
		if room == 0 {
			w.truncated, w.next = true, last
			break
		}
		if rolledUp {
			last, room = key, room-1
			w.prefixes = append(w.prefixes, key)
			from.skip(key)
			continue
		}
		if err := visit(key); err == nil {
			last, room = key, room-1
		} else if err := w.excuse(key, err); err != nil {
			return err
		}
		from.next()
	}
	return from.err()
}

func (w *walk) rollUp(key string) (string, bool) {
	if w.Delimiter != "" {
		if i := strings.Index(key[len(w.Prefix):], w.Delimiter); i >= 0 {
			return key[:len(w.Prefix)+i+len(w.Delimiter)], true
		}
	}
	return key, false
}

// records is the entries of one kind of record.
type records struct {
	cursor   *kvstore.Cursor
	recordOf func(keyPrefix string) string
	keyOf    func(record []byte) string
	at       string // the key, once it has been asked for
}

func objectEntries(b *Bucket, c *kvstore.Cursor) *records {
	return &records{
		cursor:   c,
		recordOf: func(key string) string { return objectKey(b, key) },
		keyOf:    func(record []byte) string { return string(record[objectKeyStart:]) },
	}
}

func escapedEntries(b *Bucket, c *kvstore.Cursor, prefix func(*Bucket, string) string) *records {
	return &records{cursor: c, recordOf: func(key string) string { return prefix(b, key) }, keyOf: unescapedKey}
}

func (r *records) valid() bool { return r.cursor.Valid() }
func (r *records) err() error  { return r.cursor.Err() }

func (r *records) key() string {
	if r.at == "" {
		r.at = r.keyOf(r.cursor.Key())
	}
	return r.at
}

func (r *records) next() {
	r.cursor.Next()
	r.at = ""
}

func (r *records) seek(record string) {
	r.cursor.Seek(record)
	r.at = ""
}

// skip relies on no UTF-8 holding the byte 0xff.
func (r *records) skip(prefix string) {
	r.cursor.Leap(r.recordOf(prefix) + "\xff")
	r.at = ""
}

// The record of an upload or a version is under its object's key and then a
// number. So that the number cannot disturb the order of keys, a key's own zero
// bytes are escaped.
const (
	escapedZero = "\x00\xfe"
	endOfKey    = "\x00\x01"
)

func escapedKey(kind string, b *Bucket, keyPrefix string) string {
	return ids.Key(kind, b.ID, strings.ReplaceAll(keyPrefix, "\x00", escapedZero))
}

func unescapedKey(record []byte) string {
	escaped := record[objectKeyStart : len(record)-len(endOfKey)-ids.Bytes]
	return strings.ReplaceAll(string(escaped), escapedZero, "\x00")
}
