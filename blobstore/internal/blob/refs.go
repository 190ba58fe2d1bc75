package blob

import (
	"context"
	"errors"
	"math"

	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// The functions here add steps to a caller's transaction, on condition that
// what they read is still so. One transaction may touch a blob only once.

// attach records that blob id lies at p, if p's segment is still open.
func (p placement) attach(txn *kvstore.Txn, id ID, refs uint64) {
	if p.alone {
		next := *p.record
		next.state, next.usedRows, next.fileRows = sealed, p.extent.End(), p.extent.End()
		p.record.replace(txn, next)
	} else {
		txn.IfRevision(segmentKey(p.record.ID), p.record.revision)
	}
	var end wire.Writer
	end.Int(p.extent.End())
	txn.Put(blobKey(id), (&record{refs: refs, location: location{p.record.ID, p.extent}}).encode())
	txn.Put(memberKey(p.record.ID, id), end)
	txn.Add(liveKey(p.record.ID), p.extent.Length)
}

// detach records that blob id no longer lies at l.
func (l location) detach(txn *kvstore.Txn, id ID) {
	txn.Delete(memberKey(l.segment, id))
	txn.Add(liveKey(l.segment), -l.extent.Length)
}

// Join makes one blob of parts, taking over a reference to each.
func (s *Store) Join(ctx context.Context, txn *kvstore.Txn, parts []Part) (ID, error) {
	id, err := s.ids.Next(ctx)
	if err != nil {
		return 0, err
	}
	txn.Put(blobKey(ID(id)), (&record{refs: 1, parts: parts}).encode())
	return ID(id), nil
}

// Share adds a reference to a blob, or fails with ErrGone.
func (s *Store) Share(ctx context.Context, txn *kvstore.Txn, id ID) error {
	if id == 0 {
		return nil
	}
	r, err := s.load(ctx, id)
	if err == nil {
		r.recount(txn, id, r.refs+1)
	}
	return err
}

// Release drops a reference to a blob, and with the last one frees its bytes.
func (s *Store) Release(ctx context.Context, txn *kvstore.Txn, id ID) error {
	if id == 0 {
		return nil
	}
	r, err := s.load(s.asKnown(ctx), id)
	if errors.Is(err, ErrGone) { // its owner has changed too, and will conflict
		txn.IfRevision(blobKey(id), 0)
		return nil
	}
	if err != nil {
		return err
	}
	if r.refs > 1 {
		r.recount(txn, id, r.refs-1)
		return nil
	}
	txn.IfRevision(blobKey(id), r.revision)
	txn.Delete(blobKey(id))
	if r.segment != 0 {
		r.detach(txn, id)
	}
	return s.ReleaseParts(ctx, txn, r.parts)
}

// ReleaseParts drops a reference to each of parts.
func (s *Store) ReleaseParts(ctx context.Context, txn *kvstore.Txn, parts []Part) error {
	s.prefetch(ctx, parts, 0, math.MaxInt64)
	for _, part := range parts {
		if err := s.Release(ctx, txn, part.Blob); err != nil {
			return err
		}
	}
	return nil
}

func (r *record) recount(txn *kvstore.Txn, id ID, refs uint64) {
	next := *r
	next.refs = refs
	txn.IfRevision(blobKey(id), r.revision)
	txn.Put(blobKey(id), next.encode())
}
