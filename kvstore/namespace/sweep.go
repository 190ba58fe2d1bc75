package namespace

import (
	"context"
	"errors"
	"fmt"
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
	now := s.now().Unix()
	due, err := s.firstKeys(ctx, expiryPrefix, numbered(expiryPrefix, uint64(now)+1, ""), maxCommitPairs)
	if len(due) == 0 || err != nil {
		return false, err
	}
	for i, key := range due {
		_, due[i] = splitNumbered(expiryPrefix, key)
	}
	return len(due) == maxCommitPairs, s.free(ctx, due, func(r *record) bool { return r.expired(now) })
}

// empty frees some pairs of a deleted namespace, or, if it has none, its last records.
func (s *Store) empty(ctx context.Context) (more bool, err error) {
	deleted, err := s.firstKeys(ctx, deletedPrefix, "", 1)
	if len(deleted) == 0 || err != nil {
		return false, err
	}
	number, _ := splitNumbered(deletedPrefix, deleted[0])
	keys, err := s.firstKeys(ctx, pairKey(number, ""), "", maxCommitPairs)
	if err != nil {
		return false, err
	}
	if len(keys) > 0 {
		return true, s.free(ctx, keys, func(*record) bool { return true })
	}
	var txn kvstore.Txn // no writer can add a pair any more
	txn.Delete(deleted[0])
	txn.Delete(storedBytesKey(number))
	txn.Delete(storedKeysKey(number))
	return true, s.meta.Commit(ctx, &txn)
}

// free removes, in one commit, the pairs under keys that are still doomed.
func (s *Store) free(ctx context.Context, keys []string, doomed func(*record) bool) error {
	return s.update(ctx, func(txn *kvstore.Txn) error {
		totals := map[uint64]Stored{}
		var numbers []uint64 // in a fixed order, so that a commit is reproducible
		for _, key := range keys {
			r, err := s.observePair(ctx, txn, key)
			if err != nil {
				return err
			}
			if r == nil || !doomed(r) {
				continue
			}
			number := r.namespace
			total, seen := totals[number]
			if !seen {
				numbers = append(numbers, number)
			}
			if err := s.release(ctx, txn, r, &total); err != nil {
				return fmt.Errorf("free %q: %w", r.Key, err)
			}
			txn.Delete(key)
			totals[number] = total
		}
		for _, number := range numbers {
			s.account(txn, number, totals[number])
		}
		return nil
	})
}

// firstKeys returns up to limit keys under prefix that sort before end, unless that is "".
func (s *Store) firstKeys(ctx context.Context, prefix, end string, limit int) (keys []string, err error) {
	c, err := s.meta.Scan(ctx, prefix)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	for c.Leap(prefix); c.Valid() && len(keys) < limit && (end == "" || string(c.Key()) < end); c.Next() {
		keys = append(keys, string(c.Key()))
	}
	return keys, c.Err()
}
