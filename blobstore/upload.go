package blobstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/checksum"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// UploadOptions is what a multipart upload's object will have.
type UploadOptions struct {
	Attributes
	Owner      string
	Algorithm  checksum.Algorithm
	Encryption Encryption // an Upload has its Cipher, and its Key only from Unlock
	FullObject bool       // a CRC of the whole, and not a checksum of the parts' checksums
}

// Upload is a multipart upload in progress.
type Upload struct {
	ID      string
	Key     string
	Created time.Time
	UploadOptions

	id       uint64
	envelope envelope
}

// UploadListing is a page of uploads, by key and then by age.
type UploadListing struct {
	Uploads      []*Upload
	Prefixes     []string
	Truncated    bool
	Next, NextID string // where the next page starts, if Truncated
}

func uploadPrefix(b *Bucket, keyPrefix string) string {
	return escapedKey(keyspace.Upload, b, keyPrefix)
}

func uploadKey(b *Bucket, key string, id uint64) string {
	return ids.Key(uploadPrefix(b, key)+endOfKey, id, "")
}

// CreateUpload begins a multipart upload.
func (s *Store) CreateUpload(ctx context.Context, b *Bucket, key string, opts UploadOptions) (*Upload, error) {
	if err := errors.Join(checkKey(key), opts.check(), opts.checkLockable(b)); err != nil {
		return nil, err
	}
	opts.FullObject = opts.FullObject && opts.Algorithm.IsCRC()
	envelope, _, err := s.newEnvelope(b, opts.Encryption)
	if err != nil {
		return nil, err
	}
	u := &Upload{Key: key, Created: s.now(), UploadOptions: opts, envelope: envelope}
	u.Encryption.Cipher = envelope.Cipher
	err = s.update(ctx, uploadPrefix(b, key), func(txn *kvstore.Txn) (err error) {
		if u.id, err = s.ids.Ordered(ctx, txn, b.ID, key); err != nil {
			return err
		}
		u.ID = formatID(u.id)
		txn.Put(uploadKey(b, key, u.id), u.encode())
		txn.Add(partsKey(u), 0)
		return s.requireBucket(ctx, txn, b)
	})
	if err != nil {
		return nil, err
	}
	return u, nil
}

// Upload returns the upload of key that has the given id.
func (s *Store) Upload(ctx context.Context, b *Bucket, key, id string) (*Upload, error) {
	entry, err := s.meta.Get(ctx, uploadKey(b, key, parseID(id)))
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, ErrNoUpload
	}
	if err != nil {
		return nil, err
	}
	return decodeUpload(key, entry)
}

// AbortUpload ends an upload and frees its parts.
func (s *Store) AbortUpload(ctx context.Context, b *Bucket, u *Upload) error {
	return s.update(ctx, partsKey(u), func(txn *kvstore.Txn) error { return s.abort(ctx, txn, b, u) })
}

func (s *Store) abort(ctx context.Context, txn *kvstore.Txn, b *Bucket, u *Upload) error {
	parts, err := s.loadParts(ctx, u)
	if err != nil {
		return err
	}
	if err := s.dissolve(ctx, txn, b, u, parts, nil); err != nil {
		return err
	}
	return s.adjust(ctx, txn, b, Stored{Bytes: -parts.size()})
}

// ListUploads returns a page of b's uploads. With an afterID, it starts among
// the uploads of opts.After and not behind them.
func (s *Store) ListUploads(ctx context.Context, b *Bucket, opts ListOptions, afterID string) (*UploadListing, error) {
	c, err := s.meta.Scan(ctx, uploadPrefix(b, opts.Prefix))
	if err != nil {
		return nil, err
	}
	defer c.Close()
	from, w := escapedEntries(b, c, uploadPrefix), walk{ListOptions: opts}
	if afterID == "" {
		from.seek(uploadPrefix(b, opts.After+"\x00"))
	} else {
		from.seek(uploadKey(b, opts.After, parseID(afterID)+1))
	}
	page := &UploadListing{}
	err = w.run(from, func(key string) error {
		u, err := decodeUpload(key, c.Entry())
		if err == nil {
			page.Uploads = append(page.Uploads, u)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	page.Prefixes, page.Truncated, page.Next = w.prefixes, w.truncated, w.next
	if n := len(page.Uploads); n > 0 && page.Uploads[n-1].Key == page.Next {
		page.NextID = page.Uploads[n-1].ID
	}
	return page, nil
}

func (u *Upload) encode() []byte {
	var w wire.Writer
	w.Int(u.Created.UnixMilli())
	w.Text(u.Owner)
	w.Uint(uint64(u.Algorithm))
	w.Bool(u.FullObject)
	u.envelope.encode(&w)
	u.Attributes.encode(&w)
	return w
}

func decodeUpload(key string, entry kvstore.Entry) (*Upload, error) {
	in := wire.NewReader(entry.Value)
	u := &Upload{Key: key, Created: fromMillis(in.Int()), id: ids.Last(entry.Key)}
	u.ID = formatID(u.id)
	u.Owner, u.Algorithm, u.FullObject = in.Text(), decodeAlgorithm(&in), in.Bool()
	u.envelope, u.Attributes = decodeEnvelope(&in), decodeAttributes(&in)
	u.Encryption.Cipher = u.envelope.Cipher
	if err := in.Finish(); err != nil {
		return nil, fmt.Errorf("%w: upload %s: %w", ErrCorrupt, u.ID, err)
	}
	return u, nil
}
