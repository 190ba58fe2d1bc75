package pages

import (
	"bytes"
	"context"

	"github.com/ledgestore/ledge/kvstore"
)

// The values of a chore record. With either, pages beyond the size are to be deleted.
const (
	dropOverlay = "\x00" // it was never committed
	foldOverlay = "\x01"
)

// writer makes commits under conditions that keep all other writers out.
type writer interface {
	begin() *kvstore.Txn
	commit(ctx context.Context, txn *kvstore.Txn, size int) error
}

// tidy does an object's chore. No step changes what the database reads as, so
// it can stop anywhere and be run again.
func (s *Store) tidy(ctx context.Context, w writer, id ID, size uint32, fold bool) error {
	err := s.drain(ctx, w, id.key(overlays), "", func(txn *kvstore.Txn, e kvstore.Entry) (int, error) {
		number := numberOf([]byte(e.Key))
		if !fold || number >= size {
			return 0, nil
		}
		txn.Put(pageKey(bodies, id, number), bytes.Clone(e.Value))
		return len(e.Value), nil
	})
	if err == nil {
		err = s.drain(ctx, w, id.key(bodies), pageKey(bodies, id, size), nil)
	}
	if err != nil {
		return err
	}
	txn := w.begin()
	txn.Delete(id.key(chores))
	return w.commit(ctx, txn, 0)
}

// drain deletes the records under prefix from a key on, a step at a time. If
// also is not nil, it adds to the commit that deletes each, and says how many bytes.
func (s *Store) drain(ctx context.Context, w writer, prefix, from string, also func(*kvstore.Txn, kvstore.Entry) (int, error)) error {
	for {
		c, err := s.meta.Scan(ctx, prefix)
		if err != nil {
			return err
		}
		txn, size := w.begin(), 0
		for c.Seek(from); c.Valid() && size < stepBytes && err == nil; c.Next() {
			e, added := c.Entry(), 0
			txn.Delete(e.Key)
			if also != nil {
				added, err = also(txn, e)
			}
			// A delete costs the committer a read of the old value.
			from, size = e.Key, size+recordOverheadBytes+max(added, len(e.Value)/4)
		}
		if err == nil {
			err = c.Err()
		}
		if c.Close(); err != nil || size == 0 {
			return err
		}
		if err := w.commit(ctx, txn, size); err != nil {
			return err
		}
	}
}
