package blob

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// state is a segment's stage of life. It only moves forward.
type state uint8

const (
	open      state = iota // takes new blobs
	sealed                 // takes none, and can be checked and repaired
	condemned              // holds none; its files are being removed
)

type segmentRecord struct {
	segment.Layout
	revision kvstore.Revision
	state    state

	// Both are set on sealing. Rows past the last blob may be torn by a crash.
	usedRows int64
	fileRows int64
}

func segmentKey(id uint64) string { return ids.Key(keyspace.Segment, id, "") }

// liveKey counts the bytes of a segment's blobs.
func liveKey(id uint64) string { return ids.Key(keyspace.SegmentLive, id, "") }

func (s *Store) loadSegment(ctx context.Context, id uint64) (*segmentRecord, error) {
	return s.segments.Get(ctx, segmentKey(id))
}

// eachSegment visits the segments from an id on. It takes them a page at a
// time, so that a slow visitor does not hold old versions in the index.
func (s *Store) eachSegment(ctx context.Context, from uint64, visit func(*segmentRecord) error) error {
	for {
		page, err := s.segmentPage(ctx, from)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, r := range page {
			if err := errors.Join(ctx.Err(), visit(r)); err != nil {
				return err
			}
			from = r.ID + 1
		}
	}
}

func (s *Store) segmentPage(ctx context.Context, from uint64) (page []*segmentRecord, err error) {
	const size = 256
	c, err := s.meta.Scan(ctx, keyspace.Segment)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	for c.Seek(segmentKey(from)); c.Valid() && len(page) < size; c.Next() {
		r, err := decodeSegment(c.Entry())
		if err != nil {
			return nil, err
		}
		page = append(page, r)
	}
	return page, c.Err()
}

// replace adds to txn the change of r into next, if r is still current.
func (r *segmentRecord) replace(txn *kvstore.Txn, next segmentRecord) {
	txn.IfRevision(segmentKey(r.ID), r.revision)
	txn.Put(segmentKey(r.ID), next.encode())
}

func (r *segmentRecord) encode() []byte {
	var w wire.Writer
	w.Uint(uint64(r.state))
	w.Uint(segment.Codec)
	w.Int(r.usedRows)
	w.Int(r.fileRows)
	w.Uint(uint64(r.K))
	w.Uint(uint64(len(r.Drives)))
	for _, id := range r.Drives {
		w.Uint(uint64(id))
	}
	return w
}

func decodeSegment(entry kvstore.Entry) (*segmentRecord, error) {
	in := wire.NewReader(entry.Value)
	r := &segmentRecord{revision: entry.Revision, state: state(in.AtMost(uint64(condemned)))}
	codec := in.Uint()
	r.ID, r.usedRows, r.fileRows = ids.Last(entry.Key), in.Int(), in.Int()
	r.K = int(in.AtMost(drive.MaxDrives))
	r.Drives = make([]drive.ID, in.AtMost(drive.MaxDrives))
	for i := range r.Drives {
		r.Drives[i] = drive.ID(in.AtMost(math.MaxUint32))
	}
	err := in.Finish()
	if err == nil && (codec != segment.Codec || r.K == 0 || r.M() < 0) {
		err = errors.New("unknown codec or geometry")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: segment %x: %w", kvstore.ErrCorrupt, r.ID, err)
	}
	return r, nil
}
