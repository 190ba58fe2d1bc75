// Package ids gives out numbers that a store never uses twice.
package ids

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// blockSize is how many ids one commit reserves. A restart skips the unused ones.
const blockSize = 1 << 16

// Source gives out rising ids, none of them zero. Each node has a Source of its own.
type Source struct {
	meta   *kvstore.Store
	shared bool // other nodes draw from the same counter

	mu        sync.Mutex
	last, end uint64
}

// NewSource returns a Source that keeps its place in meta.
func NewSource(meta *kvstore.Store, shared bool) *Source { return &Source{meta: meta, shared: shared} }

// Next returns a new id.
func (s *Source) Next(ctx context.Context) (uint64, error) { return s.above(ctx, 0) }

// above returns a new id that is higher than floor, an id that was given out before.
func (s *Source) above(ctx context.Context, floor uint64) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last < floor { // it is from a later block
		s.last = s.end
	}
	for s.last == s.end {
		if err := s.reserve(ctx); err != nil && !errors.Is(err, kvstore.ErrConflict) {
			return 0, fmt.Errorf("reserve ids: %w", err)
		}
	}
	s.last++
	return s.last, nil
}

func (s *Source) reserve(ctx context.Context) error {
	entry, err := s.meta.Get(ctx, keyspace.IDs)
	if err != nil && !errors.Is(err, kvstore.ErrNotFound) {
		return err
	}
	var txn kvstore.Txn
	txn.Frees() // compaction needs ids
	txn.IfRevision(keyspace.IDs, entry.Revision)
	txn.Add(keyspace.IDs, blockSize)
	if err := s.meta.Commit(ctx, &txn); err != nil {
		return err
	}
	s.last = uint64(kvstore.Counter(entry.Value))
	s.end = s.last + blockSize
	return nil
}

// Bytes is the length of an id in a key.
const Bytes = 8

// Key returns prefix, id and rest as one key. Keys sort by id.
func Key(prefix string, id uint64, rest string) string {
	var encoded [Bytes]byte
	binary.BigEndian.PutUint64(encoded[:], id)
	return prefix + string(encoded[:]) + rest
}

// Last returns the id that a key ends in.
func Last(key string) uint64 {
	if len(key) < Bytes {
		return 0
	}
	return binary.BigEndian.Uint64([]byte(key[len(key)-Bytes:]))
}
