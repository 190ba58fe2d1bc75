package blob

import (
	"context"
	"errors"
	"fmt"
	"hash"
	"io"
	"math"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// Pending is a blob whose bytes are durable, and which nothing names yet.
type Pending struct {
	ID   ID
	Size int64

	store *Store
	placement
}

// placement is bytes that have been synced to an open segment.
type placement struct {
	record *segmentRecord
	extent segment.Extent
	alone  bool // the segment holds nothing else, and never will
}

// Write stores body, which has at most size bytes unless that is -1, and feeds it to hashes.
// The caller must close the result, whether or not it links it.
func (s *Store) Write(ctx context.Context, body io.Reader, size int64, hashes []hash.Hash) (*Pending, error) {
	p := &Pending{store: s}
	var err error
	if p.placement, err = s.write(ctx, body, size, hashes); err != nil {
		return nil, err
	}
	if p.Size = p.extent.Length; p.Size == 0 {
		return p, nil
	}
	id, err := s.ids.Next(ctx)
	if err != nil {
		p.Close()
		return nil, err
	}
	p.ID = ID(id)
	return p, nil
}

func (s *Store) write(ctx context.Context, body io.Reader, size int64, hashes []hash.Hash) (placement, error) {
	limit := size
	if size < 0 {
		limit = math.MaxInt64
	}
	if budget, amount := s.memory.share(limit); budget != nil {
		if err := await(ctx, budget, amount); err != nil {
			return placement{}, err
		}
		defer budget.Release(amount)
	}
	// The byte to spare shows whether the body has ended.
	head := s.buffers.Get(int(min(limit, maxPackedBytes)) + 1)
	n, ended, err := fill(body, head.B)
	if err == nil && !ended {
		return s.stream(ctx, source{head, n, body, hashes}, drive.Need{Bytes: max(size, maxPackedBytes)})
	}
	defer head.Release()
	if err != nil || n == 0 {
		return placement{}, err
	}
	for _, h := range hashes {
		h.Write(head.B[:n])
	}
	return s.uploads.pack(head.B[:n])
}

// fill reads until p is full or r has ended. Unlike io.ReadFull, it never
// confuses a short body with a reader's own io.ErrUnexpectedEOF.
func fill(r io.Reader, p []byte) (n int, ended bool, err error) {
	for n < len(p) && err == nil {
		var read int
		read, err = r.Read(p[n:])
		n += read
	}
	if err == io.EOF { // an error that only wraps it is a failure
		return n, true, nil
	}
	return n, false, err
}

// Link adds the blob, with one reference, to txn.
func (p *Pending) Link(txn *kvstore.Txn) {
	if p.ID != 0 {
		p.attach(txn, p.ID, 1)
	}
}

// Close ends the writer's hold on the segment. Bytes that were not linked are
// collected with it.
func (p *Pending) Close() {
	if p.record != nil {
		p.store.doneWriting(p.record.ID)
		p.record = nil
	}
}

// errSegmentClosed means that a node lost its lease, and the leader did not wait for its writes.
var errSegmentClosed = fmt.Errorf("%w: this node was out of touch for so long that its write was given up", kvstore.ErrUnavailable)

// Check explains a conflict that trying Link again cannot resolve.
func (p *Pending) Check(ctx context.Context) error {
	if p.ID == 0 {
		return nil
	}
	return p.store.checkOpen(ctx, p.record)
}

// checkOpen fails if a segment has changed since it was placed.
func (s *Store) checkOpen(ctx context.Context, placed *segmentRecord) error {
	if s.cluster != nil { // only a node that has been out of touch need ask the database
		ctx = kvstore.AsOf(ctx, time.Now().Add(-lapseGrace))
	}
	current, err := s.loadSegment(ctx, placed.ID)
	if errors.Is(err, kvstore.ErrNotFound) || err == nil && current.revision != placed.revision {
		return errSegmentClosed
	}
	return err
}

// givenUp reports whether the leader has closed a segment that this node is
// writing. Its files may be gone, and a sync would then count against the drives.
func (s *Store) givenUp(ctx context.Context, o *openSegment) bool {
	return s.cluster != nil && errors.Is(s.checkOpen(ctx, o.record), errSegmentClosed)
}
