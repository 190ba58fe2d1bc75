package blob

import (
	"context"
	"errors"
	"slices"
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
		outcome, err := s.treat(ctx, r, treatment{verify: verify, relocate: p.Relocate, pace: pace})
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
func (s *Store) treat(ctx context.Context, r *segmentRecord, t treatment) (Outcome, error) {
	const tries, pause = 50, 10 * time.Millisecond
	for try := 0; ; try++ {
		ready, err := s.closeForRepair(ctx, r.ID)
		if ready {
			return s.repair(ctx, r.ID, t)
		}
		live, liveErr := s.meta.Get(ctx, liveKey(r.ID))
		if liveErr == nil && kvstore.Counter(live.Value) == 0 {
			return Outcome{}, nil
		}
		if err != nil && !errors.Is(err, drive.ErrReadOnly) && !errors.Is(err, drive.ErrNoSpace) {
			return Outcome{}, err
		}
		if err != nil || try == tries {
			lost, err := s.unreadable(ctx, r)
			return Outcome{Degraded: min(1, s.missing(r)), Lost: lost}, err
		}
		time.Sleep(pause)
	}
}

// Sweep removes the files that repairs left behind, and counts those of
// segments that have no record. Those stay: a record that cannot be found is no
// proof that the bytes are not wanted.
func (s *Store) Sweep(ctx context.Context) (unknown int, err error) {
	for _, d := range s.drives.Drives() {
		if !d.Online() {
			continue
		}
		files, err := segment.List(d)
		for i := 0; i < len(files) && err == nil; i++ {
			if err = s.sweep(ctx, d, files[i]); errors.Is(err, kvstore.ErrNotFound) {
				unknown, err = unknown+s.countUnknown(d, files[i]), nil
			}
		}
		if err != nil && d.Online() {
			return unknown, err
		}
	}
	return unknown, nil
}

func (s *Store) sweep(ctx context.Context, d *drive.Drive, file segment.Found) error {
	s.repairing.Lock()
	defer s.repairing.Unlock()
	r, err := s.loadSegment(ctx, file.Segment)
	if err != nil || !file.Partial && slices.Contains(r.Drives, d.ID) {
		return err
	}
	// A commit in doubt may yet name this file, until the journal has moved on.
	if err := s.meta.Mirror(ctx); err != nil {
		return nil //nolint:nilerr // It can wait for the next sweep.
	}
	return d.Remove(file.Name)
}

// countUnknown returns 1 if the file is still there, and was not just removed with its record.
func (s *Store) countUnknown(d *drive.Drive, file segment.Found) int {
	if !d.Has(file.Name) {
		return 0
	}
	s.log.Warn("a shard file has no record, and is left alone", "drive", d.Path, "file", file.Name)
	return 1
}
