// Package blob stores immutable byte strings by id, and frees their space.
//
// A blob's record says where its bytes are and how many references it has.
// Callers put those records into their own transactions, so a blob and the
// object that names it appear and disappear together. The order is always:
//
//  1. The segment is recorded as open. No file exists without a record.
//  2. The bytes are written and synced.
//  3. The blob is linked, on condition that the segment is still open.
//
// A crash between the steps leaves an open segment with no writer, exactly as
// finishing with one does. The janitor seals it, and condemns it once its count
// of live bytes is zero. Files go only on the word of a condemned record.
//
// The comment on team says how the nodes of a cluster share this work.
package blob

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/buffer"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/keyspace"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	cachedBlobs    = 32 << 10
	cachedSegments = 8 << 10
)

// ErrGone means that a blob's last reference was released.
var ErrGone = errors.New("the blob has been released")

// ID names a blob. Zero is the empty blob, which has no record.
type ID uint64

// Config is what a Store is built on.
type Config struct {
	Drives  *drive.Set
	Meta    *kvstore.Store
	IDs     *ids.Source
	Cluster *cluster.Node // nil on a single machine
	Log     *slog.Logger
}

// Store is safe for concurrent use.
type Store struct {
	drives  *drive.Set
	meta    *kvstore.Store
	ids     *ids.Source
	cluster *cluster.Node
	opened  time.Time
	log     *slog.Logger
	shards  *segment.Store
	buffers buffer.Pool
	memory  memory

	blobs    *kvstore.Cache[*record]
	segments *kvstore.Cache[*segmentRecord]

	readers tally         // of segments, which keep their files
	writers tally         // of segments, which stay open
	frozen  frozenSet     // which keep the files of all segments up to an id
	placed  atomic.Uint32 // segments so far
	placing sync.RWMutex  // held for reading from choosing a segment's drives to recording it

	uploads   packer
	survivors packer // of compaction, which are kept apart as they tend to last
	janitor   janitor
	mender    mender
	spreader  spreader
	team      team
	repairing sync.Mutex // one segment at a time

	stops   []func() // of watches and services
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open returns a Store, which must be closed before cfg.Meta is.
func Open(cfg Config) *Store {
	s := &Store{
		drives:   cfg.Drives,
		meta:     cfg.Meta,
		ids:      cfg.IDs,
		cluster:  cfg.Cluster,
		opened:   time.Now(),
		log:      cfg.Log,
		memory:   newMemory(),
		blobs:    kvstore.NewCache(cfg.Meta, keyspace.Blob, cachedBlobs, decodeRecord),
		segments: kvstore.NewCache(cfg.Meta, keyspace.Segment, cachedSegments, decodeSegment),
	}
	s.shards = segment.NewStore(cfg.Drives, &s.buffers, s.mender.damaged.add)
	s.uploads = packer{store: s, claim: drive.ForData, queue: make(chan *packRequest, maxWaitingBlobs)}
	s.survivors = packer{store: s, claim: drive.ForCompaction}
	s.janitor.sparse, s.mender.resting = map[uint64]sparseness{}, map[uint64]int{}
	s.janitor.resurvey.Store(true)
	s.stops = append(s.stops, cfg.Meta.Watch(keyspace.SegmentLive, func(key string) { s.noteChange(ids.Last(key)) }))

	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.workers.Go(func() { s.uploads.run(ctx) })
	if s.cluster != nil {
		s.join(ctx)
	}
	return s
}

// Close lets the files go. No call may be in progress.
func (s *Store) Close() {
	s.stop()
	s.workers.Wait()
	s.leave(anySegment)
	for _, stop := range s.stops {
		stop()
	}
	s.blobs.Close()
	s.segments.Close()
	s.shards.Close()
}
