package blob

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

// Frozen is the store as of one moment, with the bytes of every blob that it
// then had. Until it is closed, the segments of that moment keep their files.
type Frozen struct {
	store  *Store
	moment *kvstore.Moment
	newest atomic.Uint64 // no segment of the moment has a higher id

	blobs, bytes int64 // of plain blobs, as Records counted them
}

// Plain is a blob that has bytes of its own.
type Plain struct {
	ID   uint64 // which a store never uses twice
	Refs uint64
	Size int64

	was location
}

// Freeze holds the segments first and takes the moment second. So a segment
// that the janitor found free to remove was already empty at the moment.
func (s *Store) Freeze(ctx context.Context) (_ *Frozen, err error) {
	f := &Frozen{store: s}
	f.newest.Store(math.MaxUint64)
	s.frozen.all.Store(f, nil)
	if f.moment, err = s.meta.Moment(ctx); err != nil {
		s.frozen.all.Delete(f)
		return nil, err
	}
	return f, nil
}

// Close lets the segments go.
func (f *Frozen) Close() {
	f.moment.Close()
	f.store.frozen.all.Delete(f)
}

// Records visits, in order, every record of the metadata that does not depend
// on the drives or the nodes: all but theirs, and those of segments, the scrub
// and plain blobs.
func (f *Frozen) Records(ctx context.Context, visit func(key string, value []byte) error) error {
	var newest uint64
	f.blobs, f.bytes = 0, 0
	err := f.moment.Each(ctx, func(e kvstore.Entry) error {
		switch e.Key[:1] {
		case keyspace.Segment, keyspace.SegmentLive, keyspace.SegmentBlob, keyspace.Scrub, keyspace.Cluster, keyspace.Drives:
			return nil
		case keyspace.Blob:
			r, err := decodeRecord(e)
			if err != nil {
				return err
			}
			if r.segment != 0 {
				newest, f.blobs, f.bytes = max(newest, r.segment), f.blobs+1, f.bytes+r.extent.Length
				return nil
			}
		}
		return visit(e.Key, e.Value)
	})
	if err == nil {
		f.newest.Store(newest)
	}
	return err
}

// Bytes returns the size of all plain blobs, once Records has succeeded.
func (f *Frozen) Bytes() int64 { return f.bytes }

// Blobs visits the plain blobs in the order of their ids. Records must come
// first, since it is the one that checks the metadata.
func (f *Frozen) Blobs(visit func(Plain) error) error {
	c := f.moment.Scan(keyspace.Blob)
	defer c.Close()
	var found int64
	for c.Seek(keyspace.Blob); c.Valid(); c.Next() {
		entry := c.Entry()
		r, err := decodeRecord(entry)
		if err == nil && r.segment != 0 {
			found++
			err = visit(Plain{ID: ids.Last(entry.Key), Refs: r.refs, Size: r.extent.Length, was: r.location})
		}
		if err != nil {
			return err
		}
	}
	if err := c.Err(); err != nil || found == f.blobs {
		return err
	}
	return fmt.Errorf("%w: the index gave %d blobs, and before that %d", kvstore.ErrCorrupt, found, f.blobs)
}

// Open returns a reader of a blob, even if that has been released since. The
// present place comes first, as repairs look after no other.
func (f *Frozen) Open(ctx context.Context, p Plain) (*Reader, error) {
	r, err := f.store.Open(ctx, ID(p.ID), 0, p.Size)
	if !errors.Is(err, ErrGone) {
		return r, err
	}
	seg, err := f.store.loadSegment(ctx, p.was.segment)
	if err != nil {
		return nil, err
	}
	if !p.was.extent.Valid(seg.K) {
		return nil, fmt.Errorf("%w: blob %x is not within segment %x", kvstore.ErrCorrupt, p.ID, seg.ID)
	}
	return f.store.readPiece(ctx, placement{record: seg, extent: p.was.extent}.piece()), nil
}

// frozenSet is the moments that are open.
type frozenSet struct{ all sync.Map }

// holds reports whether any of them may need a segment.
func (s *frozenSet) holds(segment uint64) bool { return segment <= s.newest() }

func (s *frozenSet) newest() (segment uint64) {
	for f := range s.all.Range {
		segment = max(segment, f.(*Frozen).newest.Load())
	}
	return segment
}
