package kvstore

import (
	"context"

	"github.com/ledgestore/ledge/kvstore/internal/index"
)

// Revision numbers a commit. It only grows, and zero means never written.
type Revision uint64

// Entry is a key and its value.
type Entry struct {
	Key      string
	Value    []byte
	Revision Revision // of the commit that last wrote the key
}

// Get returns the entry under key, or ErrNotFound.
func (s *Store) Get(ctx context.Context, key string) (Entry, error) {
	if key == "" {
		return Entry{}, ErrNotFound
	}
	entry, _, err := s.engine.get(ctx, key)
	return entry, err
}

// Each calls fn for every entry under prefix, in order and as of one moment,
// until fn fails. An entry's Value is valid only during the call.
func (s *Store) Each(ctx context.Context, prefix string, fn func(Entry) error) error {
	c, err := s.engine.scan(ctx, prefix, true)
	if err != nil {
		return err
	}
	defer c.Close()
	for c.Seek(prefix); c.Valid(); c.Next() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := fn(c.Entry()); err != nil {
			return err
		}
	}
	return c.Err()
}

// Cursor walks the entries under a prefix in byte order, as of one moment.
type Cursor struct {
	walker walker
	valid  bool
}

// walker is an engine's side of a Cursor.
type walker interface {
	index.Walker
	Leap(key []byte) bool
	Close()
	beside(prefix []byte) *Cursor
	vet(error) error // passes on an error that the pairs caused, having acted on it
}

// Scan returns a cursor, which needs a Seek before use and a Close after. In a
// shared store it holds one of a few connections until then.
func (s *Store) Scan(ctx context.Context, prefix string) (*Cursor, error) {
	return s.engine.scan(ctx, prefix, false)
}

// Beside returns a cursor under another prefix, as of the same moment as c.
func (c *Cursor) Beside(prefix string) *Cursor { return c.walker.beside([]byte(prefix)) }

// Seek moves to the first entry at or after key.
func (c *Cursor) Seek(key string) { c.valid = c.walker.Seek([]byte(key)) }

// Leap is Seek for a key that is likely to be sought again, such as the end of a folder.
func (c *Cursor) Leap(key string) { c.valid = c.walker.Leap([]byte(key)) }

// Next moves to the following entry.
func (c *Cursor) Next() { c.valid = c.walker.Next() }

// Valid reports whether the cursor is at an entry. If not, Err says whether it
// reached the end.
func (c *Cursor) Valid() bool { return c.valid }

// Key returns the current key, which is valid until the cursor moves.
func (c *Cursor) Key() []byte { return c.walker.Pair().Key }

// Value returns the current value, which is valid until the cursor moves.
func (c *Cursor) Value() []byte { return c.walker.Pair().Value }

// Entry returns the current entry. Its Value is valid until the cursor moves.
func (c *Cursor) Entry() Entry {
	p := c.walker.Pair()
	return Entry{Key: string(p.Key), Value: p.Value, Revision: Revision(p.Revision)}
}

// Err returns what stopped the cursor short, if anything did.
func (c *Cursor) Err() error { return c.walker.vet(c.walker.Err()) }

// Close releases the cursor.
func (c *Cursor) Close() { c.walker.Close() }
