package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	maxAge       = 400 * 24 * time.Hour // a yearly review still finds its whole year
	maxPerUser   = 100_000              // about 30 MB; shared, it would let one user push out another's record
	trimInterval = 10 * time.Minute
	trimBatch    = 1000 // deletes in one commit
)

// Run removes old entries until ctx ends, on one node of a cluster at a time.
func (l *Log) Run(ctx context.Context) { l.meta.Lead(ctx, "audit", l.keepTrimmed) }

func (l *Log) keepTrimmed(ctx context.Context) {
	tick := time.NewTicker(trimInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-tick.C:
			if err := l.trim(ctx, now.Add(-maxAge), maxPerUser); err != nil && ctx.Err() == nil {
				l.log.Warn("cannot trim the audit log", "error", err)
			}
		}
	}
}

// trim removes the entries from before a time, and all but each user's newest keep.
func (l *Log) trim(ctx context.Context, before time.Time, keep int) error {
	cursor, err := l.meta.Scan(ctx, keyspace.Audit)
	if err != nil {
		return err
	}
	defer cursor.Close()
	seen := map[string]int{} // by user
	for cursor.Seek(keyspace.Audit); cursor.Valid() && ctx.Err() == nil; {
		var txn kvstore.Txn
		deletes := 0
		for ; deletes < trimBatch && cursor.Valid() && ctx.Err() == nil; cursor.Next() {
			var e struct {
				Time time.Time
				User string
			}
			if err := json.Unmarshal(cursor.Value(), &e); err != nil {
				return fmt.Errorf("read the audit entry %q: %w", cursor.Key(), err)
			}
			if seen[e.User]++; seen[e.User] > keep || e.Time.Before(before) {
				txn.Delete(string(cursor.Key()))
				deletes++
			}
		}
		if deletes == 0 {
			break
		}
		if err := l.meta.Commit(ctx, &txn); err != nil {
			return err
		}
	}
	return errors.Join(cursor.Err(), ctx.Err())
}
