package sqlite

import (
	"cmp"
	"math"
	"strings"
)

// The key-value API keeps its pairs in a table that scripts cannot name. It is
// made at the first Put, so that reading stores nothing.
const (
	keyTable    = reservedPrefix + "KV"
	createKeys  = "CREATE TABLE IF NOT EXISTS " + keyTable + " (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID"
	afterAnyKey = "\xff" // which UTF-8 never has
)

// Get returns a key's value, or nil if it has none.
func (d *DB) Get(key string) ([]byte, error) {
	row, err := d.first("SELECT value FROM "+keyTable+" WHERE key = ?", key)
	if row == nil {
		return nil, unlessNoKeys(err)
	}
	return row[0].([]byte), nil
}

// Put sets a key's value.
func (d *DB) Put(key string, value []byte) error {
	const put = "INSERT INTO " + keyTable + " VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"
	_, err := d.own(put, key, value)
	if err != nil && unlessNoKeys(err) == nil {
		if _, err = d.own(createKeys); err == nil {
			_, err = d.own(put, key, value)
		}
	}
	return err
}

// Delete removes a key, and reports whether it was there.
func (d *DB) Delete(key string) (bool, error) {
	rows, err := d.own("DELETE FROM "+keyTable+" WHERE key = ?", key)
	return err == nil && rows.written > 0, unlessNoKeys(err)
}

// Range selects keys, in the order of their bytes.
type Range struct {
	Start   string
	End     *string // not included
	Prefix  string
	Reverse bool
	Limit   int64 // zero for none
}

// List returns rows of a key, which is a string, and its value.
func (d *DB) List(r Range) (*Rows, error) {
	start, end := max(r.Start, r.Prefix), r.Prefix+afterAnyKey
	if r.End != nil {
		end = min(end, *r.End)
	}
	order := "ASC"
	if r.Reverse {
		order = "DESC"
	}
	limit := min(cmp.Or(r.Limit, math.MaxInt32), math.MaxInt32)
	rows, err := d.own("SELECT key, value FROM "+keyTable+" WHERE key >= ? AND key < ? ORDER BY key "+order+" LIMIT ?", start, end, 2*limit)
	if err != nil {
		return &Rows{}, unlessNoKeys(err)
	}
	rows.listing = &listing{left: limit}
	return rows, nil
}

// listing gives each key once. SQLite keeps its place in the table by key and
// value, so it may come to a key a second time if that is put meanwhile.
type listing struct {
	last any
	left int64
}

func (l *listing) next(r *Rows) ([]any, error) {
	row, err := r.next()
	if row != nil && row[0] == l.last {
		row, err = r.next()
	}
	if row != nil {
		l.last = row[0]
		if l.left--; l.left == 0 {
			r.Close()
		}
	}
	return row, err
}

// unlessNoKeys forgives the lack of the table. Asking each time is simpler than
// remembering, since a rollback can take the table away again.
func unlessNoKeys(err error) error {
	if err != nil && strings.HasPrefix(err.Error(), "no such table: "+keyTable) {
		return nil
	}
	return err
}
