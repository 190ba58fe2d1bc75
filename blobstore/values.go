package blobstore

import (
	"context"
	"errors"
	"io"

	"github.com/ledgestore/ledge/blobstore/internal/blob"
	"github.com/ledgestore/ledge/kvstore"
	"github.com/ledgestore/ledge/kvstore/namespace"
)

// Values returns the place for large KV values. They are blobs like those of
// objects, and so are compacted, scrubbed and repaired with them.
func (s *Store) Values() namespace.Blobs { return values{s.blobs} }

type values struct{ blobs *blob.Store }

func (v values) Write(ctx context.Context, body io.Reader, size int64) (namespace.PendingBlob, error) {
	pending, err := v.blobs.Write(ctx, body, size, nil)
	if err != nil {
		return nil, err
	}
	return pendingValue{pending}, nil
}

// Open reads the first bytes, so that a caller can still answer with an error
// if they are beyond repair.
func (v values) Open(ctx context.Context, id uint64, size int64) (namespace.BlobReader, error) {
	r, err := v.blobs.Open(ctx, blob.ID(id), 0, size)
	if errors.Is(err, blob.ErrGone) {
		return nil, namespace.ErrBlobGone
	}
	if err != nil {
		return nil, err
	}
	if err := r.Prime(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (v values) Release(ctx context.Context, txn *kvstore.Txn, id uint64) error {
	return v.blobs.Release(ctx, txn, blob.ID(id))
}

type pendingValue struct{ *blob.Pending }

func (p pendingValue) ID() uint64 { return uint64(p.Pending.ID) }

func (p pendingValue) Link(ctx context.Context, txn *kvstore.Txn) error {
	p.Pending.Link(txn)
	return p.Check(ctx)
}
