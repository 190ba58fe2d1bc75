package index

import (
	"bytes"

	"github.com/dgraph-io/badger/v4"
)

// Cursor walks the pairs under a prefix in byte order, as of one revision.
type Cursor struct {
	index    *Index
	revision uint64
	prefix   []byte
	txn      *badger.Txn
	iterator *badger.Iterator
	pair     Pair
	err      error
}

// Scan returns a cursor, which needs a Seek before use and a Close after.
func (x *Index) Scan(prefix []byte) *Cursor {
	c := &Cursor{index: x, prefix: prefix}
	x.mu.Lock()
	c.revision = x.Published()
	x.cursors[c] = struct{}{}
	x.mu.Unlock()
	return c
}

// Revision returns the revision that the cursor sees.
func (c *Cursor) Revision() uint64 { return c.revision }

// Seek moves to the first pair at or after key, and reports whether there is one.
func (c *Cursor) Seek(key []byte) bool {
	defer containPanic(&c.err)
	if bytes.Compare(key, c.prefix) < 0 {
		key = c.prefix
	}
	if c.iterator == nil {
		c.txn = c.index.db.NewTransactionAt(c.revision, false)
		// With Prefix set, Badger stops at its end and not at the next live key.
		c.iterator = c.txn.NewIterator(badger.IteratorOptions{Prefix: c.prefix})
	}
	c.iterator.Seek(key)
	return c.load()
}

// Next moves to the following pair, and reports whether there is one.
func (c *Cursor) Next() bool {
	defer containPanic(&c.err)
	c.iterator.Next()
	return c.load()
}

func (c *Cursor) load() bool {
	if c.err != nil || !c.iterator.Valid() {
		return false
	}
	item := c.iterator.Item()
	c.err = item.Value(func(stored []byte) (err error) {
		c.pair, err = decodePair(item.Key(), stored)
		return err
	})
	return c.err == nil
}

// Pair returns the current pair, which is valid until the cursor moves.
func (c *Cursor) Pair() Pair { return c.pair }

// Err returns what stopped the cursor short, if anything did.
func (c *Cursor) Err() error { return c.err }

// Close releases the cursor's revision.
func (c *Cursor) Close() {
	if c.iterator != nil {
		c.iterator.Close()
		c.txn.Discard()
	}
	c.index.mu.Lock()
	delete(c.index.cursors, c)
	c.index.mu.Unlock()
}
