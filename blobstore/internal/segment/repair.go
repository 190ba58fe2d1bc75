package segment

import (
	"context"
	"errors"
	"fmt"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
)

// repairRows is how many rows of every shard are in memory at once.
const repairRows = 64

// Pace is told of the rows that were just read, and may slow or stop the work.
type Pace func(ctx context.Context, rows int) error

// disks is a segment's shards, opened afresh and past the page cache, since a
// check is of what the disks really hold.
type disks struct {
	Layout
	store *Store
	files []*drive.File // nil where there is none to read
}

func (s *Store) openDisks(l Layout) *disks {
	d := &disks{Layout: l, store: s, files: make([]*drive.File, len(l.Drives))}
	for shard := range d.files {
		if on := s.online(l, shard); on != nil {
			d.files[shard], _ = on.Open(l.name(), vfs.Direct) // one that will not open is bad
		}
	}
	return d
}

func (d *disks) close() { closeShards(d.files) }

// each visits the rows from first up to end, a window at a time.
func (d *disks) each(ctx context.Context, first, end int64, pace Pace, visit func(*window) error) error {
	for ; first < end; first += repairRows {
		rows := int(min(repairRows, end-first))
		w := d.store.newWindow(d.Layout, first, rows)
		err := visit(w)
		w.release()
		if err == nil {
			err = pace(ctx, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Check reads the first rows of every shard, and returns those shards that are
// missing or have a bad block.
func (s *Store) Check(ctx context.Context, l Layout, rows int64, pace Pace) (bad []int, err error) {
	d := s.openDisks(l)
	defer d.close()
	failed := make([]bool, len(d.files))
	err = d.each(ctx, 0, rows, pace, func(w *window) error {
		for shard, f := range d.files {
			failed[shard] = failed[shard] || f == nil || !w.loadFrom(shard, f)
		}
		return nil
	})
	for shard := range failed {
		if failed[shard] {
			bad = append(bad, shard)
		}
	}
	return bad, err
}

// Repair says which shards to rebuild.
type Repair struct {
	Rows    int64
	Targets map[int]*drive.Drive // by shard
	Pace    Pace

	// Apply stands in for the Store's. It fails if another node may be repairing
	// the segment by now, since the change would harm that node's files.
	Apply func(Change, *drive.Drive) error
}

// Rebuild writes whole new files for some shards, from what is good in all of
// them. Only complete files replace old ones, so after ErrCorrupt, or a crash,
// nothing is worse than before.
func (s *Store) Rebuild(ctx context.Context, l Layout, r Repair) error {
	d := s.openDisks(l)
	defer d.close()
	out := make([]*drive.File, len(l.Drives))
	defer closeShards(out)
	onTargets := func(op func(shard int, on *drive.Drive) error) error {
		return errors.Join(drive.Each(len(out), func(shard int) error {
			if r.Targets[shard] == nil {
				return nil
			}
			return op(shard, r.Targets[shard])
		})...)
	}
	apply := func(c Change) error {
		return onTargets(func(_ int, on *drive.Drive) error { return r.Apply(c, on) })
	}
	if err := apply(DropPartial); err != nil {
		return err
	}

	var wanted shardSet
	for shard := range r.Targets {
		wanted |= 1 << shard
	}
	err := onTargets(func(shard int, on *drive.Drive) (err error) {
		if out[shard], err = on.Create(l.name()+vfs.TempSuffix, vfs.Cached); err != nil {
			return err
		}
		header := make([]byte, BlockBytes)
		s.header(header, l, shard)
		return out[shard].WriteAt(header, 0)
	})
	if err == nil {
		err = d.each(ctx, 1, r.Rows, r.Pace, func(w *window) error {
			if err := d.decode(w, wanted); err != nil {
				return err
			}
			err := onTargets(func(shard int, _ *drive.Drive) error {
				sign(w.shards[shard], s.seed(l, shard), w.first)
				return out[shard].WriteAt(w.shards[shard], w.first*BlockBytes)
			})
			if err != nil {
				w.buffers = nil // a hung write may still be reading one
			}
			return err
		})
	}
	if err == nil {
		err = onTargets(func(shard int, _ *drive.Drive) error { return out[shard].Sync() })
	}
	if err != nil {
		return fmt.Errorf("rebuild segment %x: %w", l.ID, errors.Join(err, apply(DropPartial)))
	}
	return apply(Publish)
}

func (d *disks) decode(w *window, wanted shardSet) error {
	for shard, f := range d.files {
		if f != nil && !w.decodable() {
			w.loadFrom(shard, f)
		}
	}
	return w.rebuild(wanted)
}
