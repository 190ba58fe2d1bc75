package blob

import (
	"context"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

// Census is what the segments' records say of their health.
type Census struct {
	Degraded     int          // segments with a shard on a drive that is offline or gone
	Unspread     int          // segments of which one node has more shards than can be lost
	Spare        int          // the fewest further shards that any segment can lose; below zero if one is unreadable
	Bytes        int64        // that a Scrub reads
	RestoreBytes int64        // that a Restore covers
	Needed       *drive.Drive // an offline drive that an unreadable segment has a shard on
	OnDrive      map[drive.ID]int64
}

// Census reads every segment's record, and no drive.
func (s *Store) Census(ctx context.Context) (Census, error) {
	c := Census{Spare: s.drives.Parity(), OnDrive: map[drive.ID]int64{}}
	err := s.eachSegment(ctx, 0, func(r *segmentRecord) error {
		if r.state == condemned {
			return nil
		}
		used, size := r.usedRows*segment.BlockBytes, r.fileRows*segment.BlockBytes
		if r.state == open { // its rows are not counted yet
			live, _ := s.meta.Get(ctx, liveKey(r.ID))
			if used = (kvstore.Counter(live.Value) + int64(r.K) - 1) / int64(r.K); used == 0 {
				return nil
			}
			size = used
		}
		missing := s.missing(r)
		for _, id := range r.Drives {
			c.OnDrive[id] += size
			if d := s.drives.Drive(id); missing > r.M() && d != nil && !d.Online() {
				c.Needed = d
			}
		}
		c.Degraded, c.Spare = c.Degraded+min(1, missing), min(c.Spare, r.M()-missing)
		if s.crowded(r) {
			c.Unspread++
		}
		c.Bytes += used * int64(len(r.Drives))
		if missing > 0 || s.displaced(r) {
			c.RestoreBytes += used * int64(len(r.Drives))
		}
		return nil
	})
	return c, err
}

func (s *Store) missing(r *segmentRecord) (shards int) {
	for _, id := range r.Drives {
		if d := s.drives.Drive(id); d == nil || !d.Online() {
			shards++
		}
	}
	return shards
}
