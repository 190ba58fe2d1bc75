package pages

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// maxClaimAttempts bounds a race with other claims, or with the sweeper.
const maxClaimAttempts = 8

// OwnedError is the refusal to claim an object that lives on another node.
type OwnedError struct{ Node string }

func (e *OwnedError) Error() string { return "the object lives on node " + e.Node }

// encodeOwner returns an owner record, unlike that of any other claim.
func encodeOwner(lease kvstore.Lease) []byte {
	var w wire.Writer
	w.Text(lease.Name)
	w.Text(lease.Token)
	w.Text(rand.Text())
	return w
}

func decodeOwner(owner kvstore.Entry) (kvstore.Lease, error) {
	r := wire.NewReader(owner.Value)
	lease := kvstore.Lease{Name: r.Text(), Token: r.Text()}
	if r.Err() != nil {
		return lease, fmt.Errorf("%w: the owner record %q", kvstore.ErrCorrupt, owner.Key)
	}
	return lease, nil
}

// checkVacant returns an OwnedError if a record names a lease that is held, and is not t's.
func (s *Store) checkVacant(ctx context.Context, owner kvstore.Entry, t *tenure) error {
	if owner.Revision == 0 {
		return nil
	}
	lease, err := decodeOwner(owner)
	if err != nil || lease == t.lease {
		return err
	}
	if held, err := s.meta.Held(ctx, lease); err != nil || !held {
		return err
	}
	return &OwnedError{Node: nodeOf(lease)}
}

// Claim makes the caller the object's only owner, in a time that does not depend
// on its size. An earlier owner on this node, or on one that has lost its lease,
// is fenced. A name of up to MaxNameBytes is kept with whatever the object stores.
func (s *Store) Claim(ctx context.Context, id ID, name string) (*Database, error) {
	d := &Database{store: s, id: id}
	err := d.takeOver(ctx)
	for n := 1; n < maxClaimAttempts && errors.Is(err, ErrFenced); n++ {
		err = d.takeOver(ctx)
	}
	if err != nil {
		d.disown(ctx)
		return nil, err
	}
	if err := d.load(ctx, name); err != nil {
		return nil, errors.Join(err, d.Release(context.WithoutCancel(ctx)))
	}
	return d, nil
}

// takeOver replaces the owner record, whose new revision is the fence.
func (d *Database) takeOver(ctx context.Context) (err error) {
	s, key := d.store, d.id.key(owners)
	if d.tenure, err = s.currentTenure(ctx); err != nil {
		return err
	}
	owner, err := s.find(ctx, key)
	if err != nil {
		return err
	}
	if err := s.checkVacant(ctx, owner, d.tenure); err != nil {
		return err
	}
	d.fence = owner.Revision
	d.record = encodeOwner(d.tenure.lease)
	txn := d.begin()
	txn.Put(key, d.record)
	txn.Frees() // on a full store, objects can still be read and emptied
	if err := d.commit(ctx, txn, 0); err != nil {
		return err
	}
	if owner, err = s.find(ctx, key); err == nil && !bytes.Equal(owner.Value, d.record) {
		return ErrFenced
	}
	d.fence = owner.Revision
	return err
}

// load reads what the last owner left, which nobody else can change any more.
func (d *Database) load(ctx context.Context, name string) error {
	head, err := d.store.Head(ctx, d.id)
	if err != nil {
		return err
	}
	chore, err := d.store.find(ctx, d.id.key(chores))
	if err != nil {
		return err
	}
	if d.untidy = chore.Revision != 0; !d.untidy && head.Size == 0 {
		// A head that has rotted away must not pass for an empty database.
		first, err := d.store.find(ctx, pageKey(bodies, d.id, 0))
		if err != nil {
			return err
		}
		if first.Revision != 0 {
			return fmt.Errorf("%w: object %v has pages but no head", kvstore.ErrCorrupt, d.id)
		}
	}
	if head.Name == "" && len(name) <= MaxNameBytes {
		head.Name = name
	}
	d.view.Store(&view{head: head, extent: head.Size, overlaid: string(chore.Value) == foldOverlay})
	return nil
}
