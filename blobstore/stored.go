package blobstore

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// Stored is what a bucket holds. It changes in the same commit as an object
// does, so it is exact after any crash.
type Stored struct {
	Bytes   int64 // the parts of open uploads included
	Objects int64
}

func storedPrefix(b *Bucket) string     { return ids.Key(keyspace.BucketUsage, b.ID, "") }
func storedBytesKey(b *Bucket) string   { return ids.Key(keyspace.BucketUsage, b.ID, "b") }
func storedObjectsKey(b *Bucket) string { return ids.Key(keyspace.BucketUsage, b.ID, "o") }

// Stored returns what b holds now.
func (s *Store) Stored(ctx context.Context, b *Bucket) (stored Stored, err error) {
	err = s.meta.Each(ctx, storedPrefix(b), func(entry kvstore.Entry) error {
		switch entry.Key {
		case storedBytesKey(b):
			stored.Bytes = kvstore.Counter(entry.Value)
		case storedObjectsKey(b):
			stored.Objects = kvstore.Counter(entry.Value)
		}
		return nil
	})
	return stored, err
}

// addTo adds a change in what b holds to txn.
func (change Stored) addTo(txn *kvstore.Txn, b *Bucket) {
	if change.Bytes != 0 {
		txn.Add(storedBytesKey(b), change.Bytes)
	}
	if change.Objects != 0 {
		txn.Add(storedObjectsKey(b), change.Objects)
	}
}

func (s *Store) counter(ctx context.Context, key string) (int64, kvstore.Revision, error) {
	entry, err := s.meta.Get(ctx, key)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = nil
	}
	return kvstore.Counter(entry.Value), entry.Revision, err
}
