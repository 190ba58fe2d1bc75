package ids

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// orderSlots is how many records keep the order of all keys. Keys that share
// one conflict only if they are written at the same moment.
const orderSlots = 4096

// Ordered returns a new id for a change that txn makes to a key of a bucket.
// The ids of one key's changes rise in the order of their commits.
//
// In one process all ids rise. In a cluster each node draws from a block of its
// own, so the key's last id is kept in a slot, which outlives the key.
func (s *Source) Ordered(ctx context.Context, txn *kvstore.Txn, bucket uint64, key string) (uint64, error) {
	if !s.shared {
		return s.Next(ctx)
	}
	slot := Key(keyspace.IDs, xxh3.HashStringSeed(key, bucket)%orderSlots, "")
	last, err := s.meta.Get(ctx, slot)
	if err != nil && !errors.Is(err, kvstore.ErrNotFound) {
		return 0, err
	}
	id, err := s.above(ctx, uint64(kvstore.Counter(last.Value)))
	if err != nil {
		return 0, err
	}
	txn.IfRevision(slot, last.Revision)
	txn.Put(slot, binary.BigEndian.AppendUint64(nil, id))
	return id, nil
}
