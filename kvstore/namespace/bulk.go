package namespace

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/kvstore"
)

const (
	maxCommitPairs = 256 // that share one sync
	maxBlobWriters = 32  // of one call, so that its blobs share syncs too

	// maxPairBytes is the most that one pair adds to a transaction: its record,
	// its key in a condition, a mutation and two expiries, and two blobs' steps.
	maxPairBytes = maxInlineBytes + MaxMetadataBytes + 4*MaxKeyBytes + 2048

	_ = uint(kvstore.MaxTxnBytes - maxCommitPairs*maxPairBytes) // a full commit fits
)

// Pair is one key and value of a bulk write.
type Pair struct {
	Key   string
	Value []byte
	Attributes
}

// PutMany stores pairs, of which the last wins if two have the same key. If one
// is invalid, none is stored. If the store fails, some may have been.
func (s *Store) PutMany(ctx context.Context, ns *Namespace, pairs []Pair) error {
	if err := checkBulk(len(pairs)); err != nil {
		return err
	}
	changes := make([]*change, len(pairs))
	for i, p := range pairs {
		r, err := s.newRecord(ns, p.Key, int64(len(p.Value)), p.Attributes)
		if err != nil {
			return fmt.Errorf("key %.64q: %w", p.Key, err)
		}
		r.inline, r.Size = p.Value, int64(len(p.Value))
		changes[i] = &change{key: p.Key, next: r}
	}
	return s.applyMany(ctx, ns, changes)
}

// DeleteMany removes those of keys that exist. If one is invalid, none is
// removed. If the store fails, some may have been.
func (s *Store) DeleteMany(ctx context.Context, ns *Namespace, keys []string) error {
	if err := checkBulk(len(keys)); err != nil {
		return err
	}
	changes := make([]*change, len(keys))
	for i, key := range keys {
		if err := CheckKey(key); err != nil {
			return fmt.Errorf("key %.64q: %w", key, err)
		}
		changes[i] = &change{key: key}
	}
	return s.applyMany(ctx, ns, changes)
}

func (s *Store) applyMany(ctx context.Context, ns *Namespace, changes []*change) error {
	last := make(map[string]*change, len(changes))
	for _, c := range changes {
		last[c.key] = c
	}
	changes = slices.DeleteFunc(changes, func(c *change) bool { return last[c.key] != c })
	for batch := range slices.Chunk(changes, maxCommitPairs) {
		err := s.spill(ctx, batch)
		if err == nil {
			err = s.apply(ctx, ns, batch)
		}
		for _, c := range batch {
			c.close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spill moves the values that are too large for their records into blobs.
func (s *Store) spill(ctx context.Context, changes []*change) error {
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(maxBlobWriters)
	for _, c := range changes {
		if c.next != nil && c.next.Size > maxInlineBytes {
			value := c.next.inline
			c.next.inline = nil
			writers.Go(func() error { return s.receive(ctx, c, bytes.NewReader(value), int64(len(value))) })
		}
	}
	return writers.Wait()
}
