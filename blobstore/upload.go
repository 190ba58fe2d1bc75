package blobstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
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
	FullObject bool // a CRC of the whole, and not a checksum of the parts' checksums
}

// Upload is a multipart upload in progress.
type Upload struct {
	ID      string
	Key     string
	Created time.Time
	UploadOptions

	id uint64
}

// UploadListing is a page of uploads, by key and then by age.
type UploadListing struct {
	Uploads      []*Upload
	Prefixes     []string
	Truncated    bool
	Next, NextID string // where the next page starts, if Truncated
}

// An upload's record is under its object's key and then its id. So that the id
// cannot disturb the order of keys, a key's own zero bytes are escaped.
const (
	escapedZero = "\x00\xfe"
	endOfKey    = "\x00\x01"
)

func uploadPrefix(b *Bucket, keyPrefix string) string {
	return ids.Key(keyspace.Upload, b.ID, strings.ReplaceAll(keyPrefix, "\x00", escapedZero))
}

func uploadKey(b *Bucket, key string, id uint64) string {
	return ids.Key(uploadPrefix(b, key)+endOfKey, id, "")
}

func keyOfUpload(record []byte) string {
	escaped := record[len(keyspace.Upload)+ids.Bytes : len(record)-len(endOfKey)-ids.Bytes]
	return strings.ReplaceAll(string(escaped), escapedZero, "\x00")
}

func formatUploadID(id uint64) string { return fmt.Sprintf("%016x", id) }

// parseUploadID returns zero, which no upload has, for text that is not an id.
func parseUploadID(text string) uint64 {
	if id, err := strconv.ParseUint(text, 16, 64); err == nil && formatUploadID(id) == text {
		return id
	}
	return 0
}

// CreateUpload begins a multipart upload.
func (s *Store) CreateUpload(ctx context.Context, b *Bucket, key string, opts UploadOptions) (*Upload, error) {
	if err := errors.Join(checkKey(key), opts.check()); err != nil {
		return nil, err
	}
	id, err := s.ids.Next(ctx)
	if err != nil {
		return nil, err
	}
	opts.FullObject = opts.FullObject && opts.Algorithm.IsCRC()
	u := &Upload{ID: formatUploadID(id), Key: key, Created: s.now(), UploadOptions: opts, id: id}
	record := uploadKey(b, key, id)
	err = s.update(ctx, record, func(txn *kvstore.Txn) error {
		txn.Put(record, u.encode())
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
	entry, err := s.meta.Get(ctx, uploadKey(b, key, parseUploadID(id)))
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
	return s.dissolve(ctx, txn, b, u, parts, nil)
}

// ListUploads returns a page of b's uploads. With an afterID, it starts among
// the uploads of opts.After and not behind them.
func (s *Store) ListUploads(ctx context.Context, b *Bucket, opts ListOptions, afterID string) (*UploadListing, error) {
	w := walk{
		ListOptions: opts,
		recordOf:    func(key string) string { return uploadPrefix(b, key) },
		keyOf:       keyOfUpload,
		start:       uploadPrefix(b, opts.After+"\x00"),
	}
	if afterID != "" {
		w.start = uploadKey(b, opts.After, parseUploadID(afterID)+1)
	}
	page := &UploadListing{}
	err := w.run(ctx, s.meta, func(key string, c *kvstore.Cursor) error {
		u, err := decodeUpload(key, c.Entry())
		page.Uploads = append(page.Uploads, u)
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
	u.Attributes.encode(&w)
	return w
}

func decodeUpload(key string, entry kvstore.Entry) (*Upload, error) {
	in := wire.NewReader(entry.Value)
	u := &Upload{Key: key, Created: fromMillis(in.Int()), id: ids.Last(entry.Key)}
	u.ID = formatUploadID(u.id)
	u.Owner, u.Algorithm, u.FullObject, u.Attributes = in.Text(), decodeAlgorithm(&in), in.Bool(), decodeAttributes(&in)
	if err := in.Finish(); err != nil {
		return nil, fmt.Errorf("%w: upload %s: %w", ErrCorrupt, u.ID, err)
	}
	return u, nil
}
