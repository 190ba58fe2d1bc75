package namespace

import (
	"context"
	"errors"
	"io"

	"github.com/ledgestore/ledge/kvstore"
)

// ErrBlobGone is how Blobs says that a blob has been released.
var ErrBlobGone = errors.New("the blob is gone")

// Blobs holds the values that are too large for a record.
type Blobs interface {
	// Write reads body to its end, and makes it durable. Its size is -1 if that is not known.
	Write(ctx context.Context, body io.Reader, size int64) (PendingBlob, error)

	// Open returns a reader that keeps its bytes whatever becomes of the blob.
	Open(ctx context.Context, id uint64, size int64) (BlobReader, error)

	// Release adds the steps that free a blob to txn.
	Release(ctx context.Context, txn *kvstore.Txn, id uint64) error
}

// PendingBlob is durable bytes that nothing names yet.
type PendingBlob interface {
	ID() uint64

	// Link adds the steps that keep the blob to txn.
	Link(ctx context.Context, txn *kvstore.Txn) error

	// Close must be called, linked or not. Bytes that were not are collected.
	Close()
}

// BlobReader gives a blob's bytes, or an error.
type BlobReader interface {
	io.Reader
	io.WriterTo

	// Narrow limits the reader to a range of what is left.
	Narrow(offset, length int64)

	Close()
}

// EachBlob calls fn for every pair in meta that can be read at now and whose
// value is a blob, so that a scrub can name the ones that it finds lost.
func EachBlob(ctx context.Context, meta *kvstore.Store, now int64, fn func(ns *Namespace, key string, blob uint64)) error {
	namespaces, err := allNamespaces(ctx, meta)
	for i := 0; i < len(namespaces) && err == nil; i++ {
		err = meta.Each(ctx, pairKey(namespaces[i].Number, ""), func(entry kvstore.Entry) error {
			r, err := decodeRecord(entry)
			if err == nil && r.blob != 0 && !r.expired(now) {
				fn(namespaces[i], r.Key, r.blob)
			}
			return err
		})
	}
	return err
}
