package blobstore

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/account"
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

// Account returns what b's use is counted under.
func (b *Bucket) Account() account.Account {
	return account.Account{Kind: account.Bucket, ID: b.ID, Name: b.Name, Owner: b.Owner}
}

// adjust adds the whole of a transaction's change in what b holds to it. If
// that is growth, txn must be conditional on b's revision, which has its quota.
func (s *Store) adjust(ctx context.Context, txn *kvstore.Txn, b *Bucket, change Stored) error {
	if change.Bytes != 0 {
		key := storedBytesKey(b)
		txn.Add(key, change.Bytes)
		b.Account().Track(txn, key, s.now())
	}
	if change.Objects != 0 {
		txn.Add(storedObjectsKey(b), change.Objects)
	}
	return s.requireRoom(ctx, txn, b, change)
}

func (s *Store) counter(ctx context.Context, key string) (int64, kvstore.Revision, error) {
	entry, err := s.meta.Get(ctx, key)
	if errors.Is(err, kvstore.ErrNotFound) {
		err = nil
	}
	return kvstore.Counter(entry.Value), entry.Revision, err
}
