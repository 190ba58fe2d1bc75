package blob

import (
	"slices"

	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/drive"
)

// repairPlan says where each shard that needs it is to be rebuilt.
type repairPlan struct {
	targets  map[int]*drive.Drive
	unmended int  // shards that must stay as they are for now
	stranded bool // shards must move, and too few drives can take them

	layout []drive.ID     // as it will be
	spares []*drive.Drive // that hold none of the segment now, best first
}

func (s *Store) plan(r *segmentRecord, bad []int, relocate bool) repairPlan {
	size := r.usedRows * segment.BlockBytes
	_, readOnly := s.drives.Writable()
	roomy := s.drives.Roomy(size, drive.ForCompaction)
	p := repairPlan{targets: map[int]*drive.Drive{}, layout: slices.Clone(r.Drives)}
	p.spares = slices.DeleteFunc(s.drives.Roomy(size, drive.ForData), func(d *drive.Drive) bool {
		return readOnly != nil || slices.Contains(r.Drives, d.ID)
	})
	for shard, id := range r.Drives {
		d := s.drives.Drive(id)
		switch leaving := d == nil || d.Retiring(); {
		case !leaving && d.Online() && !slices.Contains(bad, shard):
		case slices.Contains(roomy, d):
			p.targets[shard] = d
		case (leaving || relocate || d.Online()) && p.move(s.drives, shard):
		default:
			p.unmended++
			// A drive that is away may be the very one that this shard needs.
			p.stranded = p.stranded || leaving && readOnly == nil && (d != nil || !s.anyOffline())
		}
	}
	if s.missing(r) > r.M() { // the crowded node is away, and may well return
		return p
	}
	crowded := s.drives.Crowded(p.layout)
	// With a node away, the new encoding would be narrower, and so larger, than it need be.
	if len(crowded) > 0 && s.drives.TooWide(len(p.layout)) && readOnly == nil && !s.anyOffline() {
		p.stranded = true
		return p
	}
	for _, shard := range crowded {
		p.move(s.drives, shard)
	}
	return p
}

// move gives a shard to the best spare whose node can take another, if there is one.
func (p *repairPlan) move(drives *drive.Set, shard int) bool {
	i := slices.IndexFunc(p.spares, func(d *drive.Drive) bool { return drives.Fits(p.layout, shard, d) })
	if i >= 0 {
		p.targets[shard], p.layout[shard] = p.spares[i], p.spares[i].ID
	}
	return i >= 0
}

func (s *Store) anyOffline() bool {
	return slices.ContainsFunc(s.drives.Drives(), func(d *drive.Drive) bool { return !d.Online() && !d.Retiring() })
}
