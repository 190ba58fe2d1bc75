package pages

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/kvstore"
)

// Database is one claim on an object's storage. Writes take turns, and reads
// never wait for them. Once a write has failed in the store, every later one
// fails too: only a new claim can tell what was committed.
type Database struct {
	store  *Store
	id     ID
	tenure *tenure
	record []byte           // the owner record, once it has been sent
	fence  kvstore.Revision // of that record
	view   atomic.Pointer[view]

	writing sync.Mutex
	staging bool // a transaction has staged pages
	untidy  bool // the chore record exists
	broken  error
}

// view is what the owner sees: the committed database, and what it has staged.
type view struct {
	head     Head
	extent   uint32 // how many pages have a record
	overlaid bool   // pages in the overlay hide those in the body
}

// Head returns the object's head as last committed.
func (d *Database) Head() Head { return d.view.Load().head }

// Lost is closed when this node loses its lease, after which another may claim the object.
func (d *Database) Lost() <-chan struct{} { return d.tenure.lost }

// Confirm returns ErrFenced if another has claimed the object. A read from memory
// commits nothing, so only this keeps a node that was paused from giving a stale one.
func (d *Database) Confirm(ctx context.Context) error {
	if d.store.fences == nil {
		return nil
	}
	fence, err := d.store.fences.Get(ctx, d.id.key(owners))
	if errors.Is(err, kvstore.ErrNotFound) || err == nil && fence != d.fence {
		return ErrFenced
	}
	return err
}

// write runs step alone, and remembers its failure.
func (d *Database) write(step func() error) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	if d.broken == nil {
		d.broken = step()
	}
	return d.broken
}

// begin returns a transaction that commits only while the claim stands.
func (d *Database) begin() *kvstore.Txn {
	txn := new(kvstore.Txn)
	txn.IfHeld(d.tenure.lease)
	txn.IfRevision(d.id.key(owners), d.fence)
	txn.IfRevision(namespaceKey(dropped, d.id.Namespace), 0)
	return txn
}

// commit applies a transaction from begin, and says why if it is refused.
func (d *Database) commit(ctx context.Context, txn *kvstore.Txn, size int) error {
	err := d.store.commit(ctx, d.id.Namespace, txn, size)
	switch {
	case errors.Is(err, kvstore.ErrLeaseLost):
		d.store.endTenure(d.tenure)
		return ErrFenced
	case errors.Is(err, kvstore.ErrConflict):
		return d.whyFenced(ctx)
	}
	return err
}

func (d *Database) whyFenced(ctx context.Context) error {
	if _, err := d.store.meta.Get(ctx, namespaceKey(dropped, d.id.Namespace)); err == nil {
		return ErrDropped
	}
	return ErrFenced
}
