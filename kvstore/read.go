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
func (s *Store) Get(_ context.Context, key string) (Entry, error) {
	entry, _, err := s.get(key)
	return entry, err
}

// get also returns the revision at which it looked.
func (s *Store) get(key string) (Entry, Revision, error) {
	if key == "" {
		return Entry{}, 0, ErrNotFound
	}
	g, err := s.acquire()
	if err != nil {
		return Entry{}, 0, err
	}
	defer g.release()
	p, at, err := g.index.Get([]byte(key))
	if err != nil {
		return Entry{}, 0, g.vet(err)
	}
	if p.Revision == 0 {
		return Entry{}, Revision(at), ErrNotFound
	}
	return Entry{Key: key, Value: p.Value, Revision: Revision(p.Revision)}, Revision(at), nil
}

// Each calls fn for every entry under prefix, in order and as of one moment,
// until fn fails. An entry's Value is valid only during the call.
func (s *Store) Each(ctx context.Context, prefix string, fn func(Entry) error) error {
	c, err := s.Scan(ctx, prefix)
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
	generation *generation
	cursor     *index.Cursor
	valid      bool
}

// Scan returns a cursor, which needs a Seek before use and a Close after.
func (s *Store) Scan(_ context.Context, prefix string) (*Cursor, error) {
	g, err := s.acquire()
	if err != nil {
		return nil, err
	}
	return &Cursor{generation: g, cursor: g.index.Scan([]byte(prefix))}, nil
}

// Beside returns a cursor under another prefix, as of the same moment as c.
func (c *Cursor) Beside(prefix string) *Cursor {
	c.generation.users.Add(1)
	return &Cursor{generation: c.generation, cursor: c.cursor.Beside([]byte(prefix))}
}

// Seek moves to the first entry at or after key.
func (c *Cursor) Seek(key string) { c.valid = c.cursor.Seek([]byte(key)) }

// Leap is Seek for a key that is likely to be sought again, such as the end of a folder.
func (c *Cursor) Leap(key string) { c.valid = c.cursor.Leap([]byte(key)) }

// Next moves to the following entry.
func (c *Cursor) Next() { c.valid = c.cursor.Next() }

// Valid reports whether the cursor is at an entry. If not, Err says whether it
// reached the end.
func (c *Cursor) Valid() bool { return c.valid }

// Key returns the current key, which is valid until the cursor moves.
func (c *Cursor) Key() []byte { return c.cursor.Pair().Key }

// Value returns the current value, which is valid until the cursor moves.
func (c *Cursor) Value() []byte { return c.cursor.Pair().Value }

// Entry returns the current entry. Its Value is valid until the cursor moves.
func (c *Cursor) Entry() Entry {
	p := c.cursor.Pair()
	return Entry{Key: string(p.Key), Value: p.Value, Revision: Revision(p.Revision)}
}

// Err returns what stopped the cursor short, if anything did.
func (c *Cursor) Err() error { return c.generation.vet(c.cursor.Err()) }

// Close releases the cursor.
func (c *Cursor) Close() {
	c.cursor.Close()
	c.generation.release()
}
