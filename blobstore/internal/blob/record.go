package blob

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/internal/wire"
	"github.com/ledgestore/ledge/kvstore"
)

// record describes a blob: either an extent of a segment, or other blobs joined.
type record struct {
	revision kvstore.Revision
	refs     uint64
	location
	parts []Part
}

type location struct {
	segment uint64 // zero for a joined blob
	extent  segment.Extent
}

// Part is one piece of a joined blob.
type Part struct {
	Blob   ID
	Size   int64
	Number int    // as the client numbered it
	Digest string // its checksum, if it has one
}

func blobKey(id ID) string { return ids.Key(keyspace.Blob, uint64(id), "") }

// memberKey lists a blob under its segment, for sealing and compaction.
func memberKey(segment uint64, id ID) string {
	return ids.Key(membersPrefix(segment), uint64(id), "")
}

func membersPrefix(segment uint64) string { return ids.Key(keyspace.SegmentBlob, segment, "") }

// load returns a blob's record, or ErrGone.
func (s *Store) load(ctx context.Context, id ID) (*record, error) {
	r, err := s.blobs.Get(ctx, blobKey(id))
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil, ErrGone
	}
	return r, err
}

func (r *record) encode() []byte {
	w := make(wire.Writer, 0, 24)
	w.Uint(r.refs)
	w.Uint(r.segment)
	if e := r.extent; r.segment != 0 {
		for _, field := range [...]int64{e.Row, e.Rows, e.Height, e.Offset, e.Length} {
			w.Int(field)
		}
		return w
	}
	w.Uint(uint64(len(r.parts)))
	for _, p := range r.parts {
		w.Uint(uint64(p.Blob))
		w.Int(p.Size)
		w.Uint(uint64(p.Number))
		w.Text(p.Digest)
	}
	return w
}

func decodeRecord(entry kvstore.Entry) (*record, error) {
	in := wire.NewReader(entry.Value)
	r := &record{revision: entry.Revision, refs: in.Uint()}
	if r.segment = in.Uint(); r.segment != 0 {
		r.extent = segment.Extent{Row: in.Int(), Rows: in.Int(), Height: in.Int(), Offset: in.Int(), Length: in.Int()}
	} else {
		r.parts = make([]Part, in.Count())
		for i := range r.parts {
			r.parts[i] = Part{Blob: ID(in.Uint()), Size: in.Int(), Number: int(in.Int()), Digest: in.Text()}
		}
	}
	if err := in.Finish(); err != nil {
		return nil, fmt.Errorf("%w: blob %x: %w", kvstore.ErrCorrupt, ids.Last(entry.Key), err)
	}
	return r, nil
}
