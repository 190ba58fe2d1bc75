package namespace

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/ledgestore/ledge/kvstore"
)

// change is a put or a delete of one key, ready to commit.
type change struct {
	key       string
	next      *record     // nil to delete
	blob      PendingBlob // if next names one
	condition Condition
}

func (c *change) close() {
	if c.blob != nil {
		c.blob.Close()
	}
}

// apply commits changes to distinct keys as one.
func (s *Store) apply(ctx context.Context, ns *Namespace, changes []*change) error {
	defer s.takeTurns(ns, changes)()
	return s.update(ctx, func(txn *kvstore.Txn) error {
		if _, err := s.hold(ctx, txn, ns); err != nil {
			return err
		}
		var total Stored
		for _, c := range changes {
			if err := s.plan(ctx, txn, ns, c, &total); err != nil {
				return err
			}
		}
		s.account(txn, ns, total)
		return nil
	})
}

// takeTurns locks the keys' queues, in order so that two callers cannot deadlock.
func (s *Store) takeTurns(ns *Namespace, changes []*change) (release func()) {
	turns := make([]uint64, len(changes))
	for i, c := range changes {
		turns[i] = (maphash.String(s.seed, c.key) + ns.Number) % keyLocks
	}
	slices.Sort(turns)
	turns = slices.Compact(turns)
	for _, turn := range turns {
		s.turns[turn].Lock()
	}
	return func() {
		for _, turn := range turns {
			s.turns[turn].Unlock()
		}
	}
}

// plan adds one change to txn, and its effect to total.
func (s *Store) plan(ctx context.Context, txn *kvstore.Txn, ns *Namespace, c *change, total *Stored) error {
	key := pairKey(ns.Number, c.key)
	old, err := s.load(ctx, key)
	if err == nil && c.condition != nil {
		err = c.condition(old.visible(s.now().Unix()))
	}
	if err == nil && old != nil {
		err = s.release(ctx, txn, old, total)
	}
	if err == nil && c.blob != nil {
		err = c.blob.Link(ctx, txn)
	}
	if err != nil {
		return err
	}
	if old == nil {
		txn.IfRevision(key, 0)
	}
	if c.next == nil {
		txn.Delete(key)
		return nil
	}
	txn.Put(key, c.next.encode())
	if c.next.Expiration != 0 {
		txn.Put(expiryKey(c.next), []byte(ns.ID))
	}
	total.add(c.next.stored(), +1)
	return nil
}

// load returns a record, expired or not, or nil. It spares the readers' cache.
func (s *Store) load(ctx context.Context, key string) (*record, error) {
	entry, err := s.meta.Get(ctx, key)
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decodeRecord(entry)
}

// release gives up all that old holds besides its own record, if that is unchanged.
func (s *Store) release(ctx context.Context, txn *kvstore.Txn, old *record, total *Stored) error {
	txn.IfRevision(pairKey(old.namespace, old.Key), old.revision)
	total.add(old.stored(), -1)
	if old.Expiration != 0 {
		txn.Delete(expiryKey(old))
	}
	if old.blob == 0 {
		return nil
	}
	return s.blobs.Release(ctx, txn, old.blob)
}
