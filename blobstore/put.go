package blobstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/notify"
)

// Condition can refuse a write, given the object that it would replace, or nil
// if there is none. What it accepts is still there when the write commits.
type Condition func(current *Object) error

// PutOptions goes with the bytes of a new object.
type PutOptions struct {
	Attributes
	Owner      string
	If         Condition
	Origin     Origin     // set by an import
	Encryption Encryption // which a completed upload has already, and ignores

	kind notify.Kind // of its event, unless that is Put
}

// Put stores content under key, and returns once it is durable.
func (s *Store) Put(ctx context.Context, b *Bucket, key string, content Content, opts PutOptions) (*Object, error) {
	if err := s.precheck(ctx, b, key, opts); err != nil {
		return nil, err
	}
	if err := s.precheckRoom(ctx, b, key, content.Size); err != nil {
		return nil, err
	}
	envelope, dataKey, err := s.newEnvelope(b, opts.Encryption)
	if err != nil {
		return nil, err
	}
	pending, err := s.write(ctx, content, dataKey, 0)
	if err != nil {
		return nil, fmt.Errorf("put %q: %w", key, err)
	}
	defer pending.Close()
	o := &Object{Size: pending.size, Checksum: pending.sum, envelope: envelope, md5: pending.md5, blob: pending.ID}
	return s.link(ctx, b, key, o, opts, func(h *history, _ *Object) error {
		pending.Link(h.txn)
		return pending.Check(ctx)
	})
}

// Copy stores the object that src reads, whole, under key. The two share their
// bytes, unless either is encrypted or a new kind of checksum is asked for.
func (s *Store) Copy(ctx context.Context, src *Reader, b *Bucket, key string, opts PutOptions, algorithm checksum.Algorithm) (*Object, error) {
	from := src.Object
	opts.kind = notify.Copy
	if algorithm == checksum.None {
		algorithm = from.CopyAlgorithm(opts.Encryption)
	}
	if err := s.precheck(ctx, b, key, opts); err != nil {
		return nil, err
	}
	plain := from.Cipher == Unencrypted && opts.Encryption.Cipher == Unencrypted && !b.Config.Encrypt
	if plain && algorithm == from.Checksum.Algorithm && (from.blob != 0 || from.Size == 0) {
		o := &Object{Size: from.Size, Checksum: from.Checksum, Parts: from.Parts, md5: from.md5, blob: from.blob}
		o, err := s.link(ctx, b, key, o, opts, func(h *history, displaced *Object) error {
			if displaced != nil && displaced.blob == from.blob {
				return nil
			}
			return s.blobs.Share(ctx, h.txn, from.blob)
		})
		if !errors.Is(err, blob.ErrGone) {
			return o, err
		}
		// The source was deleted meanwhile, but src still has its bytes.
	}
	return s.Put(ctx, b, key, Content{Body: src, Size: from.Size, Hash: checksum.Plan{Algorithm: algorithm}}, opts)
}

// CopyAlgorithm returns the kind of checksum that a copy of o inherits. Plain
// bytes that go under a customer's key get none, as it would tell of them.
func (o *Object) CopyAlgorithm(to Encryption) checksum.Algorithm {
	if to.Cipher == CustomerKey && o.Cipher != CustomerKey {
		return checksum.None
	}
	return o.Checksum.Algorithm
}

// precheck refuses what is sure to fail, before any bytes are taken in.
func (s *Store) precheck(ctx context.Context, b *Bucket, key string, opts PutOptions) error {
	if err := errors.Join(checkKey(key), opts.check(), opts.checkLockable(b)); err != nil || opts.If == nil {
		return err
	}
	current, err := s.find(ctx, b, key)
	if err != nil {
		return err
	}
	return opts.If(current)
}

// link completes o and commits it as the newest version of key. It calls claim
// to add the steps that give o a reference to its blob, which are not needed if
// that is the blob of the version that o displaces.
func (s *Store) link(ctx context.Context, b *Bucket, key string, o *Object, opts PutOptions, claim func(h *history, displaced *Object) error) (*Object, error) {
	o.Key, o.ETag, o.Owner, o.Attributes = key, formatETag(o.md5[:], o.Parts), opts.Owner, opts.Attributes
	err := s.revise(ctx, b, key, func(h *history) error {
		if err := h.admitCopy(ctx, opts.Origin); err != nil {
			return err
		}
		if opts.If != nil {
			if err := opts.If(h.current); err != nil {
				return err
			}
		}
		if o.Modified = s.now(); opts.Retention.Mode == "" {
			o.Retention = h.bucket.Config.Lock.retention(o.Modified)
		}
		displaced, err := h.displaced(ctx)
		if err == nil {
			err = claim(h, displaced)
		}
		if err == nil {
			err = h.push(ctx, o, displaced)
		}
		if err != nil {
			return err
		}
		return h.announce(ctx, cmp.Or(opts.kind, notify.Put), o)
	})
	if err != nil {
		return nil, err
	}
	return o, nil
}
