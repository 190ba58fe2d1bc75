package clusterdrives

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestARemoteWriteIsDurableAndReadEverywhere(t *testing.T) {
	r := newRig(t, 1, 1, 1)
	edge := config(simfs.New(), 0)
	edge.Edge = true
	if set := r.join(edge); len(set.Own()) != 0 || set.NodeSafe() {
		t.Errorf("an edge has drives %v, or counts as a third node", set.Own())
	}
	wantRefusal(t, r.sets[2].Add("/new"), "an edge node has no drives")
	if r.seenBy(0, 1).Has(shard) {
		t.Error("a file is there before it is written")
	}
	must(t, write(r.seenBy(0, 1), "hello"))
	r.stop(1)
	r.disks[1].CutPower(1)
	r.start(1)
	for viewer := range r.sets {
		wantText(t, r.seenBy(viewer, 1), "hello")
	}
}

func TestOnlySegmentsCanBeReached(t *testing.T) {
	r := newRig(t, 1, 1, 1)
	id := r.sets[0].Own()[0].ID.String()
	for _, name := range []string{"", "/d0", id + "/ledge.json", id + "/..", id + "/segments/..", id + "/segments/../ledge.json", id + "/journal/x", r.seenBy(0, 1).ID.String()} {
		if path, err := r.sets[0].Resolve(name); err == nil {
			t.Errorf("%q leads to %s", name, path)
		}
	}
}

func TestANodesDrivesGoAndComeBackTogether(t *testing.T) {
	r := newRig(t, 2, 3, 3, 3)
	set, d := r.sets[0], r.seenBy(0, 1)
	for range 4 { // a drive that failed so often would be on probation
		r.Cut(1)
		changes := set.Changes()
		if _, err := d.List(drive.SegmentsDir); !errors.Is(err, vfs.ErrUnreachable) || set.Changes() == changes {
			t.Fatalf("a call to a node that is cut off gave %v", err)
		}
		if drives, _ := set.Writable(); len(drives) != 6 {
			t.Fatalf("after one failed call, %d drives take writes", len(drives))
		}
		r.Mend(1)
		set.Probe()
		if drives, _ := set.Writable(); len(drives) != 9 {
			t.Fatalf("after one probe, %d drives take writes", len(drives))
		}
	}
}

func TestAnUnpluggedDriveIsNotAnEmptyOne(t *testing.T) {
	r := newRig(t, 1, 2, 2)
	d := r.seenBy(0, 1)
	r.disks[1].Unplug(d.Path)
	r.sets[1].Probe()
	if err := d.Remove(shard); err == nil || errors.Is(err, fs.ErrNotExist) || d.Online() {
		t.Errorf("a remove gave %v", err)
	}
	if drives, _ := r.sets[0].Writable(); len(drives) != 3 {
		t.Errorf("%d drives take writes", len(drives))
	}
	r.disks[1].Plug(d.Path)
	r.sets[1].Probe()
	r.sets[0].Probe()
	must(t, d.Fault())
}

func TestADriveIsFoundBeforeItIsAnnounced(t *testing.T) {
	r := newRig(t, 1, 1, 1)
	r.Cut(0)
	must(t, r.sets[1].Add("/new"))
	added := r.sets[1].Own()[1]
	must(t, write(added, "early"))
	wantText(t, r.sets[0].Drive(added.ID), "early")
}
