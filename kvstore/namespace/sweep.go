package namespace

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	restInterval = time.Second // between rounds that found little to do

	// pauseFactor is how much longer the sweeper pauses than it has worked, so
	// that a backlog takes at most a quarter of the committer's time.
	pauseFactor = 3
)

// Maintain frees all that has expired or whose namespace is deleted, as the
// store otherwise does by itself. Each step is a commit, so a crash loses no work.
func (s *Store) Maintain(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		more, err = s.sweep(ctx)
	}
	return err
}

func (s *Store) keepUp(ctx context.Context) {
	timer := time.NewTimer(restInterval)
	defer timer.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		began := time.Now()
		more, err := s.sweep(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("freeing KV space is held up", "cause", err)
		}
		if failing = err != nil; more && !failing {
			timer.Reset(pauseFactor * time.Since(began))
		} else {
			timer.Reset(restInterval)
		}
	}
}

// sweep takes one step of each chore, and reports whether there may be more.
func (s *Store) sweep(ctx context.Context) (more bool, err error) {
	moreExpired, expireErr := s.expire(ctx)
	moreDeleted, emptyErr := s.empty(ctx)
	return moreExpired || moreDeleted, errors.Join(expireErr, emptyErr)
}

// expire frees the pairs at the head of the queue of expiries.
func (s *Store) expire(ctx context.Context) (more bool, err error) {
	err = s.update(ctx, func(txn *kvstore.Txn) error {
		now := s.now().Unix()
		due, err := s.first(ctx, expiryPrefix, numbered(expiryPrefix, uint64(now)+1, ""), maxCommitPairs)
		if more = len(due) == maxCommitPairs; err != nil {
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
	return more, err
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
func (s *Store) empty(ctx context.Context) (more bool, err error) {
	deleted, err := s.first(ctx, deletedPrefix, "", 1)
	if len(deleted) == 0 || err != nil {
		return false, err
	}
	number, _ := splitNumbered(deletedPrefix, deleted[0].Key)
	return true, s.update(ctx, func(txn *kvstore.Txn) error {
		left, err := s.first(ctx, pairKey(number, ""), "", maxCommitPairs)
		if err != nil {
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
}

func (s *Store) free(ctx context.Context, txn *kvstore.Txn, r *record, total *Stored) error {
	txn.Delete(pairKey(r.namespace, r.Key))
	return s.release(ctx, txn, r, total)
}

// first returns up to limit entries under prefix that sort before end, unless that is "".
func (s *Store) first(ctx context.Context, prefix, end string, limit int) (entries []kvstore.Entry, err error) {
	c, err := s.meta.Scan(ctx, prefix)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	for c.Leap(prefix); c.Valid() && len(entries) < limit && (end == "" || string(c.Key()) < end); c.Next() {
		entry := c.Entry()
		entry.Value = slices.Clone(entry.Value)
		entries = append(entries, entry)
	}
	return entries, c.Err()
}
