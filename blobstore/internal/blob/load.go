package blob

import (
	"context"
	"fmt"
	"io"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// Loader puts the plain blobs of a Frozen into a new store, under their old
// ids. The store must have the Frozen's records by then, since one of them
// says which ids are taken.
type Loader struct {
	store *Store

	waiting []Plain // small blobs, which will share a stripe and a commit
	bodies  [][]byte
	bytes   int64

	lost []Plain // which will share a segment
}

// NewLoader returns a Loader, which needs a Flush at the end.
func (s *Store) NewLoader() *Loader { return &Loader{store: s} }

// Add stores a blob, which is durable after the next Flush at the latest.
func (l *Loader) Add(ctx context.Context, p Plain, body io.Reader) error {
	if p.Size > maxPackedBytes {
		placed, err := l.store.write(ctx, body, p.Size, nil)
		if err != nil {
			return err
		}
		return l.link(ctx, []Plain{p}, []placement{placed})
	}
	bytes := make([]byte, p.Size)
	if _, err := io.ReadFull(body, bytes); err != nil {
		return err
	}
	l.waiting, l.bodies, l.bytes = append(l.waiting, p), append(l.bodies, bytes), l.bytes+p.Size
	if l.bytes >= maxStripeBytes || len(l.waiting) == maxWaitingBlobs {
		return l.flushSmall(ctx)
	}
	return nil
}

// AddLost is Add for a blob whose bytes cannot be had. It is then like one that
// its drives have lost: a read fails, a scrub names its objects, and they can be deleted.
func (l *Loader) AddLost(ctx context.Context, p Plain) error {
	if l.lost = append(l.lost, p); len(l.lost) == maxWaitingBlobs {
		return l.flushLost(ctx)
	}
	return nil
}

// Flush stores the blobs that wait.
func (l *Loader) Flush(ctx context.Context) error {
	if err := l.flushLost(ctx); err != nil {
		return err
	}
	return l.flushSmall(ctx)
}

// flushLost gives the lost blobs rows of a segment that are never written.
func (l *Loader) flushLost(ctx context.Context) error {
	if len(l.lost) == 0 {
		return nil
	}
	o, err := l.store.place(ctx, drive.Need{})
	if err != nil {
		return err
	}
	o.Close()
	defer l.store.doneWriting(o.ID)
	blobs, placed, row := l.lost, make([]placement, len(l.lost)), o.Rows()
	l.lost = nil
	for i, p := range blobs {
		rows := (p.Size-1)/int64(o.K*segment.PayloadBytes) + 1
		placed[i] = placement{record: o.record, extent: segment.Extent{Row: row, Rows: rows, Height: 1, Length: p.Size}}
		row += rows
		l.store.writers.add(o.ID)
	}
	return l.link(ctx, blobs, placed)
}

func (l *Loader) flushSmall(ctx context.Context) error {
	if len(l.waiting) == 0 {
		return nil
	}
	blobs, bodies := l.waiting, l.bodies
	l.waiting, l.bodies, l.bytes = nil, nil, 0
	placed, err := l.store.uploads.write(ctx, bodies)
	if err != nil {
		return err
	}
	return l.link(ctx, blobs, placed)
}

func (l *Loader) link(ctx context.Context, blobs []Plain, placed []placement) error {
	defer func() {
		for _, p := range placed {
			if p.record != nil {
				l.store.doneWriting(p.record.ID)
			}
		}
	}()
	var txn kvstore.Txn
	for i, p := range blobs {
		if got := placed[i].extent.Length; got != p.Size {
			return fmt.Errorf("blob %x has %d bytes, and should have %d", p.ID, got, p.Size)
		}
		txn.IfRevision(blobKey(ID(p.ID)), 0)
		placed[i].attach(&txn, ID(p.ID), p.Refs)
	}
	return l.store.meta.Commit(ctx, &txn)
}
