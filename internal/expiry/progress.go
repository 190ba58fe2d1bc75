package expiry

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/lifecycle"
	"github.com/ledgestore/ledge/kvstore"
)

// progress is where a bucket's pass stands, so that it goes on after a restart.
type progress struct {
	Rules string    `json:"rules"`           // a hash of those that it applies
	Day   time.Time `json:"day"`             // on which it began
	After string    `json:"after,omitempty"` // the last key that it is through with
	Done  bool      `json:"done,omitempty"`
}

func progressKey(b *blobstore.Bucket) string {
	return string(binary.BigEndian.AppendUint64([]byte(keyspace.Lifecycle), b.ID))
}

// resume returns the pass that is under way, today's finished one, or a new one.
func (s *Sweeper) resume(ctx context.Context, b *blobstore.Bucket) (progress, error) {
	rules, err := json.Marshal(b.Config.Lifecycle)
	if err != nil {
		return progress{}, err
	}
	sum := sha256.Sum256(rules)
	next := progress{Rules: hex.EncodeToString(sum[:]), Day: lifecycle.Day(s.blobs.Now())}

	entry, err := s.meta.Get(ctx, progressKey(b))
	if err != nil && !errors.Is(err, kvstore.ErrNotFound) {
		return progress{}, err
	}
	var last progress
	if json.Unmarshal(entry.Value, &last) != nil || last.Rules != next.Rules || last.Done && !last.Day.Equal(next.Day) {
		return next, nil
	}
	return last, nil
}

func (s *Sweeper) save(ctx context.Context, b *blobstore.Bucket, p progress) error {
	value, err := json.Marshal(p)
	if err != nil {
		return err
	}
	var txn kvstore.Txn
	txn.Frees() // a full store is the one that most needs its passes to go on
	txn.Put(progressKey(b), value)
	return s.meta.Commit(ctx, &txn)
}

// forgetOthers removes the progress of buckets that are gone, or have no rules now.
func (s *Sweeper) forgetOthers(ctx context.Context, buckets []*blobstore.Bucket) error {
	wanted := map[string]bool{}
	for _, b := range buckets {
		if b.Config.Lifecycle != nil {
			wanted[progressKey(b)] = true
		}
	}
	return s.meta.Each(ctx, keyspace.Lifecycle, func(entry kvstore.Entry) error {
		if wanted[entry.Key] {
			return nil
		}
		var txn kvstore.Txn
		txn.Frees()
		txn.Delete(entry.Key)
		return s.meta.Commit(ctx, &txn)
	})
}
