package pages

import (
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	sweepInterval = time.Minute // which also makes up for a drop that the feed has missed
	sweepLease    = "object-sweep"
)

// Drop adds to txn the deletion of a namespace. Its objects are fenced at that
// commit, and their records are freed in the background.
func Drop(txn *kvstore.Txn, namespace uint64) {
	txn.Put(namespaceKey(dropped, namespace), nil)
	txn.Put(namespaceKey(unswept, namespace), nil)
	txn.Frees()
}

func (s *Store) keepUp(ctx context.Context) {
	wake := make(chan struct{}, 1)
	defer s.meta.Watch(dropped, func(string) {
		select {
		case wake <- struct{}{}:
		default:
		}
	})()
	for failing := false; ; {
		err := s.Maintain(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("freeing the space of Durable Objects is held up", "cause", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-time.After(sweepInterval):
		}
	}
}

// Maintain does what the store otherwise does by itself: it frees dropped
// namespaces, and clears up after owners that are gone.
func (s *Store) Maintain(ctx context.Context) error {
	return errors.Join(
		s.meta.Each(ctx, unswept, func(e kvstore.Entry) error {
			return s.sweepNamespace(ctx, binary.BigEndian.Uint64([]byte(e.Key[len(unswept):])))
		}),
		s.sweepOwners(ctx),
		s.meta.Each(ctx, chores, func(e kvstore.Entry) error { return s.sweepChore(ctx, e) }),
	)
}

// sweeper writes for no owner, so long as some records are as it saw them.
type sweeper struct {
	store     *Store
	namespace uint64
	unchanged []kvstore.Entry
}

func (w sweeper) begin() *kvstore.Txn {
	txn := new(kvstore.Txn)
	for _, e := range w.unchanged {
		txn.IfRevision(e.Key, e.Revision)
	}
	return txn
}

func (w sweeper) commit(ctx context.Context, txn *kvstore.Txn, size int) error {
	return w.store.commit(ctx, w.namespace, txn, size)
}

// sweepNamespace starts with the owners, so that none reads a half-freed database.
func (s *Store) sweepNamespace(ctx context.Context, namespace uint64) error {
	w := sweeper{store: s, namespace: namespace}
	dropAlarm := func(txn *kvstore.Txn, e kvstore.Entry) (int, error) {
		object, err := decodeObject(e)
		replaceHead(txn, object.ID, object.Head, Head{})
		return 2 * recordOverheadBytes, err
	}
	for _, kind := range []string{owners, chores, heads, overlays, bodies} {
		also := dropAlarm
		if kind != heads {
			also = nil
		}
		if err := s.drain(ctx, w, namespaceKey(kind, namespace), "", also); err != nil {
			return err
		}
	}
	txn := w.begin()
	txn.Delete(namespaceKey(unswept, namespace))
	return w.commit(ctx, txn, 0)
}

// sweepOwners deletes the owner records whose lease is lost.
func (s *Store) sweepOwners(ctx context.Context) error {
	const perCommit = 64 // few, since one new claim among them puts all off to the next sweep
	txn, n := new(kvstore.Txn), 0
	flush := func() error {
		err := s.meta.Commit(ctx, txn)
		txn, n = new(kvstore.Txn), 0
		return unlessConflict(err)
	}
	held := map[kvstore.Lease]bool{} // one that is lost meanwhile waits for the next sweep
	err := s.meta.Each(ctx, owners, func(e kvstore.Entry) error {
		lease, err := decodeOwner(e)
		if _, known := held[lease]; !known && err == nil {
			held[lease], err = s.meta.Held(ctx, lease)
		}
		if held[lease] || err != nil {
			return err
		}
		txn.IfRevision(e.Key, e.Revision)
		txn.Delete(e.Key)
		if n++; n < perCommit {
			return nil
		}
		return flush()
	})
	return errors.Join(err, flush())
}

// sweepChore tidies an object while it has no owner. An owner does the chore
// before it writes, so the same record means the same pages and the same size.
func (s *Store) sweepChore(ctx context.Context, chore kvstore.Entry) error {
	id, err := idOf(chore.Key)
	if err != nil {
		return err
	}
	head, err := s.Head(ctx, id)
	if err != nil {
		return err
	}
	w := sweeper{s, id.Namespace, []kvstore.Entry{chore, {Key: id.key(owners)}}}
	return unlessConflict(s.tidy(ctx, w, id, head.Size, string(chore.Value) == foldOverlay))
}

// unlessConflict drops the refusal of a commit whose work another has taken over.
func unlessConflict(err error) error {
	if errors.Is(err, kvstore.ErrConflict) {
		return nil
	}
	return err
}
