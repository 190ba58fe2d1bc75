package blobstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// MaxBuckets bounds the buckets of a store.
const MaxBuckets = 10_000

// Bucket is a bucket's one record. Its configuration is part of it, so that no
// rule can go missing while the bucket goes on serving.
type Bucket struct {
	ID      uint64       `json:"id"` // never reused, even if the name is
	Name    string       `json:"name"`
	Owner   string       `json:"owner"`
	Created time.Time    `json:"created"`
	Config  BucketConfig `json:"config"`

	revision kvstore.Revision
}

func bucketKey(name string) string { return keyspace.Bucket + name }

func decodeBucket(entry kvstore.Entry) (*Bucket, error) {
	b := &Bucket{revision: entry.Revision}
	if err := json.Unmarshal(entry.Value, b); err != nil {
		return nil, fmt.Errorf("%w: bucket record %q: %w", ErrCorrupt, entry.Key, err)
	}
	return b, nil
}

// save adds b to txn, on condition that its record has not changed since b was read.
func (b *Bucket) save(txn *kvstore.Txn) error {
	value, err := json.Marshal(b)
	if len(value) > kvstore.MaxValueBytes {
		return fmt.Errorf("%w: all of it together may have %d KiB", ErrConfigTooLarge, kvstore.MaxValueBytes>>10)
	}
	txn.IfRevision(bucketKey(b.Name), b.revision)
	txn.Put(bucketKey(b.Name), value)
	return err
}

// Bucket returns the bucket called name.
func (s *Store) Bucket(ctx context.Context, name string) (*Bucket, error) {
	b, err := s.buckets.Get(ctx, bucketKey(name))
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, ErrNoBucket
	}
	return b, err
}

// refresh returns b as it is now. A new bucket of the same name is not b.
func (s *Store) refresh(ctx context.Context, b *Bucket) (*Bucket, error) {
	current, err := s.Bucket(ctx, b.Name)
	if err == nil && current.ID != b.ID {
		return nil, ErrNoBucket
	}
	return current, err
}

// requireBucket makes txn conditional on b's still being there.
func (s *Store) requireBucket(ctx context.Context, txn *kvstore.Txn, b *Bucket) error {
	current, err := s.refresh(ctx, b)
	if err == nil {
		txn.IfRevision(bucketKey(b.Name), current.revision)
	}
	return err
}

// Buckets returns every bucket, by name.
func (s *Store) Buckets(ctx context.Context) (buckets []*Bucket, err error) {
	err = s.meta.Each(ctx, keyspace.Bucket, func(entry kvstore.Entry) error {
		b, err := decodeBucket(entry)
		buckets = append(buckets, b)
		return err
	})
	if err != nil {
		return nil, err
	}
	return buckets, nil
}

// CreateBucket makes an empty, private bucket.
func (s *Store) CreateBucket(ctx context.Context, name, owner string) (*Bucket, error) {
	return s.CreateBucketWith(ctx, name, owner, BucketConfig{})
}

// CreateBucketWith makes an empty bucket that has config from its first moment.
func (s *Store) CreateBucketWith(ctx context.Context, name, owner string, config BucketConfig) (*Bucket, error) {
	if err := errors.Join(CheckBucketName(name), config.checkChange(BucketConfig{})); err != nil {
		return nil, err
	}
	b := &Bucket{Name: name, Owner: owner, Created: s.now(), Config: config}
	err := s.update(ctx, keyspace.BucketCount, func(txn *kvstore.Txn) error {
		switch _, err := s.Bucket(ctx, name); {
		case err == nil:
			return ErrBucketExists
		case !errors.Is(err, ErrNoBucket):
			return err
		}
		count, revision, err := s.counter(ctx, keyspace.BucketCount)
		if err != nil {
			return err
		}
		if count >= MaxBuckets {
			return fmt.Errorf("%w: the limit is %d", ErrTooManyBuckets, MaxBuckets)
		}
		if b.ID, err = s.ids.Next(ctx); err != nil {
			return err
		}
		txn.IfRevision(keyspace.BucketCount, revision)
		txn.Add(keyspace.BucketCount, 1)
		return b.save(txn)
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Configure applies edit to the bucket's configuration. It may call edit more
// than once, each time with a fresh copy.
func (s *Store) Configure(ctx context.Context, b *Bucket, edit func(*BucketConfig) error) error {
	return s.update(ctx, bucketKey(b.Name), func(txn *kvstore.Txn) error {
		entry, err := s.meta.Get(ctx, bucketKey(b.Name))
		if errors.Is(err, kvstore.ErrNotFound) {
			return ErrNoBucket
		}
		if err != nil {
			return err
		}
		current, err := decodeBucket(entry)
		if err != nil {
			return err
		}
		if current.ID != b.ID {
			return ErrNoBucket
		}
		old := current.Config
		if err := edit(&current.Config); err != nil {
			return err
		}
		if err := current.Config.checkChange(old); err != nil {
			return err
		}
		return current.save(txn)
	})
}

// DeleteBucket removes a bucket that holds no object. As on S3, its unfinished
// uploads go with it: one by one, and each only while the bucket is still empty.
func (s *Store) DeleteBucket(ctx context.Context, b *Bucket) error {
	for deleted := false; !deleted; {
		err := s.update(ctx, bucketKey(b.Name), func(txn *kvstore.Txn) error {
			u, err := s.requireVacant(ctx, txn, b)
			if err != nil {
				return err
			}
			if deleted = u == nil; !deleted {
				return s.abort(ctx, txn, b, u)
			}
			txn.IfEmpty(uploadPrefix(b, ""))
			txn.Delete(bucketKey(b.Name))
			txn.Delete(storedBytesKey(b))
			txn.Delete(storedObjectsKey(b))
			txn.Add(keyspace.BucketCount, -1)
			return nil
		})
		if err != nil && !errors.Is(err, ErrNoUpload) {
			return err
		}
	}
	return nil
}

// requireVacant makes txn conditional on b's having no objects, and returns its
// first upload, if it has any.
func (s *Store) requireVacant(ctx context.Context, txn *kvstore.Txn, b *Bucket) (*Upload, error) {
	if err := s.requireBucket(ctx, txn, b); err != nil {
		return nil, err
	}
	txn.IfEmpty(objectKey(b, ""))
	txn.IfEmpty(versionPrefix(b, ""))
	objects, err := s.ListVersions(ctx, b, ListOptions{Limit: 1}, "")
	if err != nil {
		return nil, err
	}
	if len(objects.Versions) > 0 {
		return nil, ErrBucketNotEmpty
	}
	page, err := s.ListUploads(ctx, b, ListOptions{Limit: 1}, "")
	if err != nil || len(page.Uploads) == 0 {
		return nil, err
	}
	return page.Uploads[0], nil
}
