package namespace

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ledgestore/ledge/kvstore"
)

// sweeper remembers the last keys that it freed. Starting each step from the
// top would mean stepping over all that it has deleted, again and again.
type sweeper struct {
	*Store
	lastExpiry, lastPair string
}

// sweep takes one step of each chore, and reports whether there may be more.
func (s *sweeper) sweep(ctx context.Context) (more bool, err error) {
	moreExpired, expireErr := s.expire(ctx)
	moreDeleted, emptyErr := s.empty(ctx)
	return moreExpired || moreDeleted, errors.Join(expireErr, emptyErr)
}

// expire frees the pairs at the head of the queue of expiries.
func (s *sweeper) expire(ctx context.Context) (more bool, err error) {
	var due []kvstore.Entry
	err = s.update(ctx, func(txn *kvstore.Txn) (err error) {
		now := s.now().Unix()
		if due, err = s.first(ctx, expiryPrefix, s.lastExpiry, numbered(expiryPrefix, uint64(now)+1, "")); err != nil {
			return err
		}
		for _, queued := range due {
			_, key := splitNumbered(expiryPrefix, queued.Key)
			r, err := s.load(ctx, key)
			if err == nil && r != nil && r.expired(now) { // else it has just been written
				err = s.expirePair(ctx, txn, string(queued.Value), r)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && len(due) > 0 {
		s.lastExpiry = due[len(due)-1].Key
	}
	return len(due) == maxCommitPairs, err
}

func (s *Store) expirePair(ctx context.Context, txn *kvstore.Txn, id string, r *record) error {
	var change Stored
	if err := s.free(ctx, txn, r, &change); err != nil {
		return err
	}
	ns, err := s.hold(ctx, txn, &Namespace{ID: id, Number: r.namespace})
	if errors.Is(err, ErrNoNamespace) { // its totals went with it
		return nil
	}
	if err == nil {
		s.account(txn, ns, change)
	}
	return err
}

// empty frees some pairs of a deleted namespace, to which no writer can add.
func (s *sweeper) empty(ctx context.Context) (more bool, err error) {
	deleted, err := s.first(ctx, deletedPrefix, "", "")
	if len(deleted) == 0 || err != nil {
		return false, err
	}
	number, _ := splitNumbered(deletedPrefix, deleted[0].Key)
	prefix := pairKey(number, "")
	if !strings.HasPrefix(s.lastPair, prefix) {
		s.lastPair = prefix
	}
	var left []kvstore.Entry
	err = s.update(ctx, func(txn *kvstore.Txn) (err error) {
		if left, err = s.first(ctx, prefix, s.lastPair, ""); err != nil {
			return err
		}
		if len(left) < maxCommitPairs {
			txn.Delete(deleted[0].Key)
		}
		for _, entry := range left {
			r, err := decodeRecord(entry)
			if err == nil {
				err = s.free(ctx, txn, r, &Stored{})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && len(left) > 0 {
		s.lastPair = left[len(left)-1].Key
	}
	return true, err
}

func (s *Store) free(ctx context.Context, txn *kvstore.Txn, r *record, total *Stored) error {
	txn.Delete(pairKey(r.namespace, r.Key))
	return s.release(ctx, txn, r, total)
}

// first returns a commit's worth of entries under prefix, from start and, unless it is "", before end.
func (s *Store) first(ctx context.Context, prefix, start, end string) (entries []kvstore.Entry, err error) {
	c, err := s.meta.Scan(ctx, prefix)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	for c.Seek(max(prefix, start)); c.Valid() && len(entries) < maxCommitPairs && (end == "" || string(c.Key()) < end); c.Next() {
		entry := c.Entry()
		entry.Value = slices.Clone(entry.Value)
		entries = append(entries, entry)
	}
	return entries, c.Err()
}
