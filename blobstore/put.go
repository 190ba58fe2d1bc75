package blobstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/kvstore"
)

// Condition can refuse a write, given the object that it would replace, or nil
// if there is none. What it accepts is still there when the write commits.
type Condition func(current *Object) error

// PutOptions goes with the bytes of a new object.
type PutOptions struct {
	Attributes
	Owner string
	If    Condition
}

// Put stores content under key, and returns once it is durable.
func (s *Store) Put(ctx context.Context, b *Bucket, key string, content Content, opts PutOptions) (*Object, error) {
	if err := s.precheck(ctx, b, key, opts); err != nil {
		return nil, err
	}
	pending, digests, err := s.write(ctx, content)
	if err != nil {
		return nil, fmt.Errorf("put %q: %w", key, err)
	}
	defer pending.Close()
	o := &Object{Size: pending.Size, Checksum: digests.Sum, md5: digests.MD5, blob: pending.ID}
	return s.link(ctx, b, key, o, opts, func(txn *kvstore.Txn, _ *Object) error {
		pending.Link(txn)
		return pending.Check(ctx)
	})
}

// Copy stores the object that src reads, whole, under key. The two share their
// bytes, unless a new kind of checksum is asked for.
func (s *Store) Copy(ctx context.Context, src *Reader, b *Bucket, key string, opts PutOptions, algorithm checksum.Algorithm) (*Object, error) {
	from := src.Object
	if algorithm == checksum.None {
		algorithm = from.Checksum.Algorithm
	}
	if err := s.precheck(ctx, b, key, opts); err != nil {
		return nil, err
	}
	if algorithm == from.Checksum.Algorithm && (from.blob != 0 || from.Size == 0) {
		o := &Object{Size: from.Size, Checksum: from.Checksum, Parts: from.Parts, md5: from.md5, blob: from.blob}
		o, err := s.link(ctx, b, key, o, opts, func(txn *kvstore.Txn, old *Object) error {
			if old != nil && old.blob == from.blob {
				return nil
			}
			return s.blobs.Share(ctx, txn, from.blob)
		})
		if !errors.Is(err, blob.ErrGone) {
			return o, err
		}
		// The source was deleted meanwhile, but src still has its bytes.
	}
	return s.Put(ctx, b, key, Content{Body: src, Size: from.Size, Hash: checksum.Plan{Algorithm: algorithm}}, opts)
}

// precheck refuses what is sure to fail, before any bytes are taken in.
func (s *Store) precheck(ctx context.Context, b *Bucket, key string, opts PutOptions) error {
	if err := errors.Join(checkKey(key), opts.check()); err != nil || opts.If == nil {
		return err
	}
	current, err := s.find(ctx, b, key)
	if err != nil {
		return err
	}
	return opts.If(current)
}

// link completes o and commits it under key. It calls claim to add the steps
// that give o a reference to its blob, unless that is the old object's blob,
// whose reference o inherits.
func (s *Store) link(ctx context.Context, b *Bucket, key string, o *Object, opts PutOptions, claim func(txn *kvstore.Txn, old *Object) error) (*Object, error) {
	o.Key, o.ETag, o.Owner, o.Attributes = key, formatETag(o.md5[:], o.Parts), opts.Owner, opts.Attributes
	err := s.replace(ctx, b, key, opts.If, func(txn *kvstore.Txn, old *Object) (*Object, error) {
		o.Modified = s.now()
		return o, claim(txn, old)
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}

// Delete removes the object under key, if there is one.
func (s *Store) Delete(ctx context.Context, b *Bucket, key string, cond Condition) error {
	return s.replace(ctx, b, key, cond, func(*kvstore.Txn, *Object) (*Object, error) { return nil, nil })
}

// SetTags replaces an object's tags.
func (s *Store) SetTags(ctx context.Context, b *Bucket, key string, tags []Tag) error {
	return s.replace(ctx, b, key, nil, func(_ *kvstore.Txn, old *Object) (*Object, error) {
		if old == nil {
			return nil, ErrNoObject
		}
		o := *old
		o.Tags = tags
		return &o, o.check()
	})
}

// replace is the one way that an object changes: in a single commit, whatever
// is under key gives way to what successor returns. Nil stands for no object.
func (s *Store) replace(ctx context.Context, b *Bucket, key string, cond Condition, successor func(txn *kvstore.Txn, old *Object) (*Object, error)) error {
	record := objectKey(b, key)
	return s.update(ctx, record, func(txn *kvstore.Txn) error {
		old, err := s.find(ctx, b, key)
		if err == nil && cond != nil {
			err = cond(old)
		}
		if err != nil {
			return err
		}
		next, err := successor(txn, old)
		if err != nil || old == nil && next == nil {
			return err
		}

		var change Stored
		var revision kvstore.Revision
		if old != nil {
			change, revision = Stored{Bytes: -old.Size, Objects: -1}, old.revision
			if next == nil || next.blob != old.blob {
				if err := s.blobs.Release(ctx, txn, old.blob); err != nil {
					return err
				}
			}
		}
		txn.IfRevision(record, revision)
		if next == nil {
			txn.Delete(record)
		} else {
			change.Bytes, change.Objects = change.Bytes+next.Size, change.Objects+1
			txn.Put(record, next.encode())
		}
		change.addTo(txn, b)
		return s.requireBucket(ctx, txn, b)
	})
}
