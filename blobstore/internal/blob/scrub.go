package blob

import (
	"context"
	"errors"
	"time"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// Pass describes one walk over the segments.
type Pass struct {
	From     uint64 // the first segment
	Relocate bool   // do not wait for offline drives, if others can take their shards

	// Read is told of the bytes that were just read, and may slow or stop the pass.
	Read func(ctx context.Context, bytes int64) error

	// Done is told of each segment that has been dealt with.
	Done func(segment uint64, o Outcome) error
}

// Restore rebuilds the shards that are known to be missing. It is the urgent
// part of a heal, and reads only the segments that need it.
func (s *Store) Restore(ctx context.Context, p Pass) error {
	return s.walk(ctx, p, false, func(r *segmentRecord) bool { return s.missing(r) > 0 || s.displaced(r) })
}

// Scrub reads every block of every segment, and repairs what it can.
func (s *Store) Scrub(ctx context.Context, p Pass) error {
	return s.walk(ctx, p, true, func(*segmentRecord) bool { return true })
}

func (s *Store) walk(ctx context.Context, p Pass, verify bool, wanted func(*segmentRecord) bool) error {
	end, err := s.newestSegment(ctx)
	if err != nil {
		return err
	}
	err = s.eachSegment(ctx, p.From, func(r *segmentRecord) error {
		if r.ID > end { // or a busy store would keep the pass going for ever
			return errEnough
		}
		if r.state == condemned || !wanted(r) {
			return nil
		}
		pace := func(ctx context.Context, rows int) error {
			return p.Read(ctx, int64(rows*len(r.Drives))*segment.BlockBytes)
		}
		outcome, err := s.treat(ctx, r.ID, treatment{verify: verify, relocate: p.Relocate, pace: pace})
		if err != nil {
			return err
		}
		return p.Done(r.ID, outcome)
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

var errEnough = errors.New("the walk has gone far enough")

func (s *Store) newestSegment(ctx context.Context) (id uint64, err error) {
	err = s.eachSegment(ctx, 0, func(r *segmentRecord) error {
		id = r.ID
		return nil
	})
	return id, err
}

// treat repairs a segment, once its last blobs have been linked. One that stays
// open, under a long upload or in a read-only store, can only be read through.
func (s *Store) treat(ctx context.Context, id uint64, t treatment) (Outcome, error) {
	if !s.leads(ctx) {
		r, err := s.command(ctx, order{Segment: id, Verify: t.verify, Relocate: t.relocate})
		if err == nil {
			err = t.pace(ctx, r.Rows)
		}
		return r.Outcome, err
	}
	const tries, pause = 50, 10 * time.Millisecond
	for try := 0; ; try++ {
		ready, err := s.closeForRepair(ctx, id)
		if ready {
			return s.repair(ctx, id, t)
		}
		live, liveErr := s.meta.Get(ctx, liveKey(id))
		if liveErr == nil && kvstore.Counter(live.Value) == 0 {
			return Outcome{}, nil
		}
		if err != nil && !errors.Is(err, drive.ErrReadOnly) && !errors.Is(err, drive.ErrNoSpace) {
			return Outcome{}, err
		}
		if err != nil || try == tries {
			return s.readThrough(ctx, id)
		}
		time.Sleep(pause)
	}
}

func (s *Store) readThrough(ctx context.Context, id uint64) (Outcome, error) {
	r, err := s.loadSegment(ctx, id)
	if err != nil {
		return Outcome{}, err
	}
	unread, err := s.unreadable(ctx, id)
	return Outcome{Degraded: min(1, s.missing(r)), Unread: unread}, err
}
