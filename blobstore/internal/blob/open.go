package blob

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/kvstore"
)

// piece is a range of one extent.
type piece struct {
	layout         segment.Layout
	extent         segment.Extent
	offset, length int64
}

func (p placement) piece() piece {
	return piece{layout: p.record.Layout, extent: p.extent, length: p.extent.Length}
}

// Open returns a reader of a range of a blob, or ErrGone. The reader keeps its
// bytes whatever becomes of the blob.
func (s *Store) Open(ctx context.Context, id ID, offset, length int64) (*Reader, error) {
	r := s.newReader(ctx, length)
	if err := r.include(id, offset, length); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Parts returns what a joined blob is made of, or ErrGone.
func (s *Store) Parts(ctx context.Context, id ID) ([]Part, error) {
	r, err := s.load(s.asKnown(ctx), id)
	if err != nil {
		return nil, err
	}
	return r.parts, nil
}

// OpenParts returns a reader of a range of parts laid end to end.
func (s *Store) OpenParts(ctx context.Context, parts []Part, offset, length int64) (*Reader, error) {
	r := s.newReader(ctx, length)
	if err := r.includeParts(parts, offset, length); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// readPiece returns a reader that pins nothing.
func (s *Store) readPiece(ctx context.Context, p piece) *Reader {
	r := s.newReader(ctx, p.length)
	r.pieces = append(r.pieces, p)
	return r
}

func (s *Store) newReader(ctx context.Context, length int64) *Reader {
	// A response's body outlives the request's context.
	r := &Reader{store: s, ctx: s.asKnown(context.WithoutCancel(ctx)), left: length}
	r.pieces, r.pinned = r.onePiece[:0], r.onePin[:0]
	return r
}

// include appends a range of a blob to r, and pins the segments that hold it.
func (r *Reader) include(id ID, offset, length int64) error {
	if length == 0 {
		return nil
	}
	var previous *record
	for {
		blob, err := r.store.load(r.ctx, id)
		if err != nil {
			return err
		}
		if blob.segment == 0 {
			return r.includeParts(blob.parts, offset, length)
		}
		seg, err := r.pin(blob.segment)
		switch {
		case err != nil:
			return err
		case seg != nil && blob.extent.Valid(seg.K) && length <= blob.extent.Length-offset:
			r.pieces = append(r.pieces, piece{seg.Layout, blob.extent, offset, length})
			return nil
		case previous != nil && previous.revision == blob.revision:
			return fmt.Errorf("%w: blob %x is not within segment %x", kvstore.ErrCorrupt, id, blob.segment)
		}
		previous = blob // it has just been moved or released
	}
}

func (r *Reader) includeParts(parts []Part, offset, length int64) error {
	r.store.prefetch(r.ctx, parts, offset, length)
	for _, part := range parts {
		if offset >= part.Size {
			offset -= part.Size
			continue
		}
		n := min(length, part.Size-offset)
		if err := r.include(part.Blob, offset, n); err != nil {
			return err
		}
		if offset, length = 0, length-n; length == 0 {
			break
		}
	}
	if length > 0 {
		return fmt.Errorf("%w: a joined blob is %d bytes short", kvstore.ErrCorrupt, length)
	}
	return nil
}

// pin keeps a segment's files, and returns its record, or nil if it is too
// late. The pin comes first: either the janitor sees it, or we see the verdict.
func (r *Reader) pin(id uint64) (*segmentRecord, error) {
	r.store.readers.add(id)
	r.pinned = append(r.pinned, id)
	seg, err := r.store.loadSegment(r.ctx, id)
	if errors.Is(err, kvstore.ErrNotFound) || err == nil && seg.state == condemned {
		return nil, nil
	}
	return seg, err
}
