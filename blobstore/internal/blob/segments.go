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

// eachSegment visits every segment as of one moment.
func (s *Store) eachSegment(ctx context.Context, visit func(*segmentRecord) error) error {
	return s.meta.Each(ctx, keyspace.Segment, func(entry kvstore.Entry) error {
		r, err := decodeSegment(entry)
		if err != nil {
			return err
		}
		return visit(r)
	})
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
