package index

import (
	"bytes"
	"slices"

	"github.com/dgraph-io/badger/v4"
)

// Cursor walks the pairs under a prefix in byte order, as of one revision.
type Cursor struct {
	index    *Index
	revision uint64
	prefix   []byte
	txn      *badger.Txn
	iterator *badger.Iterator
	key      []byte // the last one seen, live or not
	pair     Pair
	leapt    bool // to pair, and the iterator has stayed behind
	skipped  uint64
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

// Beside returns a cursor under another prefix, at the same revision as c.
func (c *Cursor) Beside(prefix []byte) *Cursor {
	other := &Cursor{index: c.index, prefix: prefix, revision: c.revision}
	c.index.mu.Lock()
	defer c.index.mu.Unlock()
	c.index.cursors[other] = struct{}{}
	return other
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
		// With Prefix set, Badger stops at its end and not at the next live key.
		// With AllVersions, it shows the dead entries, so that they can be counted.
		c.txn = c.index.db.NewTransactionAt(c.revision, false)
		c.iterator = c.txn.NewIterator(badger.IteratorOptions{Prefix: c.prefix, AllVersions: true})
	}
	c.key, c.leapt = c.key[:0], false
	c.iterator.Seek(key)
	return c.settle()
}

// Leap is Seek for a key that is likely to be sought again, which then costs
// the same in an index of any size.
func (c *Cursor) Leap(key []byte) bool {
	if next, ok := c.index.gaps.find(key, c.revision); ok && c.err == nil && bytes.HasPrefix(next.Key, c.prefix) {
		c.pair, c.leapt = next, true
		return true
	}
	found := c.Seek(key)
	if found && bytes.HasPrefix(key, c.prefix) {
		c.index.gaps.learn(key, c.pair, c.revision)
	}
	return found
}

// Next moves to the following pair, and reports whether there is one.
func (c *Cursor) Next() bool {
	if c.leapt {
		return c.Seek(append(slices.Clip(c.pair.Key), 0))
	}
	defer containPanic(&c.err)
	c.iterator.Next()
	return c.settle()
}

// settle moves on to the newest version of a key that is not deleted.
func (c *Cursor) settle() bool {
	const maxOldVersions = 16 // then a seek is quicker than stepping on
	for old := 0; c.err == nil && c.iterator.Valid(); c.skipped++ {
		item := c.iterator.Item()
		if !bytes.Equal(item.Key(), c.key) {
			c.key, old = append(c.key[:0], item.Key()...), 0
			if !item.IsDeletedOrExpired() {
				return c.load(item)
			}
		} else if old++; old == maxOldVersions {
			c.iterator.Seek(append(c.key, 0))
			continue
		}
		c.iterator.Next()
	}
	return false
}

func (c *Cursor) load(item *badger.Item) bool {
	c.err = item.Value(func(stored []byte) (err error) {
		c.pair, err = decodePair(c.key, stored)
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
	c.index.skipped.Add(c.skipped)
	c.index.mu.Lock()
	delete(c.index.cursors, c)
	c.index.mu.Unlock()
}
