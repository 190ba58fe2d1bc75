package clusterdrives

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

// place returns a new segment's layout, and the most shards of it on one node.
func place(t *testing.T, set *drive.Set) (layout []drive.ID, most int) {
	t.Helper()
	drives, err := set.Place(drive.Need{})
	must(t, err)
	held := map[string]int{}
	for _, d := range drives {
		held[d.Node]++
		layout, most = append(layout, d.ID), max(most, held[d.Node])
	}
	if k, m := set.Geometry(); k+m != len(layout) {
		t.Errorf("the geometry is %d+%d, but %d drives were chosen", k, m, len(layout))
	}
	return layout, most
}

func TestPlacementSparesAnyOneNode(t *testing.T) {
	for _, c := range []struct {
		parity                     int
		drives                     []int
		shards, most, withLastDown int
	}{
		{2, []int{6, 6}, 10, 5, 6},
		{2, []int{6, 6, 6}, 6, 2, 4},
		{2, []int{6, 1, 6}, 5, 2, 3},
		{1, []int{1, 1, 1}, 3, 1, 2},
		{2, []int{14, 14, 14, 14, 14}, 10, 2, 8}, // more than MaxDrives in all
	} {
		t.Run(fmt.Sprint(c.parity, c.drives), func(t *testing.T) {
			r := newRig(t, c.parity, c.drives...)
			for _, set := range r.sets {
				if layout, most := place(t, set); len(layout) != c.shards || most != c.most {
					t.Errorf("%d shards, up to %d on a node; want %d and %d", len(layout), most, c.shards, c.most)
				}
			}
			r.stop(len(r.sets) - 1)
			r.sets[0].Probe()
			if layout, _ := place(t, r.sets[0]); len(layout) != c.withLastDown || r.sets[0].Crowded(layout) != nil {
				t.Errorf("with a node down: %d shards, and %v crowded; want %d", len(layout), r.sets[0].Crowded(layout), c.withLastDown)
			}
		})
	}
}

func TestANodeOnItsOwnWritesNothing(t *testing.T) {
	r := newRig(t, 2, 6, 6, 6)
	r.Cut(1)
	r.Cut(2)
	r.sets[0].Probe()
	if drives, err := r.sets[0].Place(drive.Need{}); !errors.Is(err, drive.ErrReadOnly) {
		t.Errorf("placed on %v, %v", drives, err)
	}
}

func TestOldSegmentsAreSpreadWhenNodesJoin(t *testing.T) {
	r := newRig(t, 2, 6)
	set := r.sets[0]
	layout, _ := place(t, set)
	r.join(config(simfs.New(), 6))
	wide, _ := place(t, set)
	if set.NodeSafe() || set.Crowded(layout) != nil || set.TooWide(len(wide)) {
		t.Fatal("two nodes are asked to spread")
	}
	r.join(config(simfs.New(), 6))
	if set.TooWide(len(layout)) || !set.TooWide(len(wide)) {
		t.Errorf("three nodes hold %d shards, and not %d", len(layout), len(wide))
	}
	crowded, spares := set.Crowded(layout), set.Roomy(0, drive.ForData)
	for _, shard := range crowded {
		layout[shard] = spares[slices.IndexFunc(spares, func(d *drive.Drive) bool { return set.Fits(layout, shard, d) })].ID
	}
	if len(crowded) != 4 || set.Crowded(layout) != nil {
		t.Errorf("moved shards %v, which left %v", crowded, set.Crowded(layout))
	}
}
