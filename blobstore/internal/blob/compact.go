package blob

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/kvstore"
)

const (
	// A segment is compacted once less than this share of it is live. So bytes
	// take at most half as much room again as they need, and freeing one byte
	// never costs more than moving two.
	minLiveShare = 2.0 / 3

	minWasteBytes = 256 << 10 // less is not worth the commits

	// An open segment holds its waste, which is mostly padding, until there is this much.
	maxOpenWasteBytes = 2 << 20
)

// sparseness describes a segment that is worth compacting.
type sparseness struct {
	liveShare float64
	settled   bool // nothing in it was freed for a whole round
}

func liveShare(l segment.Layout, rows, liveBytes, minWaste int64) float64 {
	capacity := rows * int64(l.K) * segment.PayloadBytes
	if capacity-liveBytes < minWaste {
		return 1
	}
	return float64(liveBytes) / float64(capacity)
}

func (j *janitor) weigh(r *segmentRecord, liveBytes int64) {
	if share := liveShare(r.Layout, r.fileRows, liveBytes, minWasteBytes); share < minLiveShare {
		j.sparse[r.ID] = sparseness{liveShare: share}
	}
}

// ripe returns the segments to compact now, emptiest first. One in which deletes
// are still going on is left for a round, unless little is left to move.
func (j *janitor) ripe() (ids []uint64) {
	for _, id := range slices.Sorted(maps.Keys(j.sparse)) {
		s := j.sparse[id]
		if s.settled || s.liveShare < minLiveShare/4 {
			ids = append(ids, id)
		}
		j.sparse[id] = sparseness{liveShare: s.liveShare, settled: true}
	}
	slices.SortStableFunc(ids, func(a, b uint64) int { return cmp.Compare(j.sparse[a].liveShare, j.sparse[b].liveShare) })
	return ids
}

// rotateIfSparse gives up the current segment if it is worth compacting.
func (p *packer) rotateIfSparse(ctx context.Context) {
	p.mu.Lock()
	defer p.mu.Unlock()
	o := p.current
	if o == nil {
		return
	}
	// Blobs on their way to a commit are not counted as live yet.
	if live, err := p.store.meta.Get(ctx, liveKey(o.ID)); err == nil {
		liveBytes := kvstore.Counter(live.Value) + p.lastStripe*int64(min(1, p.store.writers.count(o.ID)-1))
		if liveShare(o.Layout, o.Rows(), liveBytes, min(maxOpenWasteBytes, p.limit()/4)) < minLiveShare {
			p.abandon()
		}
	}
}

// compact moves a segment's blobs out, so that it can be removed.
func (s *Store) compact(ctx context.Context, id uint64) error {
	unread, err := s.evacuate(ctx, id, drive.ForCompaction)
	if len(unread) > 0 {
		s.log.Error("blobs cannot be read, so their segment stays; a scrub names the objects", "segment", id, "blobs", len(unread))
	}
	if errors.Is(err, kvstore.ErrNotFound) {
		return nil
	}
	return err
}
