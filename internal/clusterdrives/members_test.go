package clusterdrives

import (
	"errors"
	"testing"

	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestADismissedDriveIsEmptiedByItsNode(t *testing.T) {
	for name, away := range map[string]bool{"at once": false, "when it returns": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, 1, 1, 1)
			d := r.seenBy(0, 2)
			must(t, write(d, "old"))
			if away {
				r.stop(2)
			}
			must(t, r.sets[1].RetireNode(d.Node))
			if !d.Retiring() || r.sets[0].NodeSafe() {
				t.Error("another node has not heard of the retirement")
			}
			must(t, r.sets[0].Dismiss(d))
			if away {
				r.start(2)
			}
			for i, set := range r.sets {
				if set.Drive(d.ID) != nil || len(set.Drives()) != 2 {
					t.Errorf("node %d has %v", i, set.Drives())
				}
			}
			if left := r.disks[2].Files(d.Path + "/" + drive.SegmentsDir); len(left) > 0 {
				t.Errorf("%v are left", left)
			}
			r.stop(2)
			must(t, r.start(2).Add(d.Path))
			if !r.sets[0].NodeSafe() {
				t.Error("the folder did not come back as a new drive")
			}
		})
	}
}

func TestTwoNodesCannotRetireOnTheStrengthOfEachOther(t *testing.T) {
	r := newRig(t, 1, 1, 1, 1)
	r.Cut(1) // so it does not hear
	must(t, r.sets[0].Retire("/d0"))
	if err := r.sets[1].Retire("/d0"); !errors.Is(err, drive.ErrRefused) {
		t.Errorf("got %v", err)
	}
}

func TestANodeReplacesAllItsDrives(t *testing.T) {
	r := newRig(t, 1, 2, 2, 2)
	old := r.sets[2].Own()
	r.stop(2)
	for _, d := range old {
		r.disks[2].Destroy(d.Path)
	}
	set := r.start(2)
	for _, d := range old {
		must(t, set.Replace(d.Path))
		if r.sets[0].Drive(d.ID) != nil {
			t.Errorf("%s is still a member", d)
		}
	}
	if drives, err := r.sets[0].Writable(); len(drives) != 6 {
		t.Errorf("%d drives take writes: %v", len(drives), err)
	}
}

func TestDrivesFollowTheirDisksToANewNode(t *testing.T) {
	r := newRig(t, 1, 1, 2)
	must(t, write(r.seenBy(0, 1), "kept"))
	r.stop(1)
	r.disks[1].Destroy("/data")
	r.join(config(r.disks[1], 1)) // one label is enough to find the rest
	wantText(t, r.seenBy(0, 2), "kept")
	if drives, err := r.sets[0].Writable(); len(drives) != 3 || len(r.sets[0].Drives()) != 3 {
		t.Errorf("%d of %d drives take writes: %v", len(drives), len(r.sets[0].Drives()), err)
	}
}

func TestACopyOfAWorkingDriveIsRefused(t *testing.T) {
	r, clone := newRig(t, 1, 1), simfs.New()
	label, err := vfs.ReadFile(r.disks[0], "/d0/ledge.json", 1<<20)
	must(t, err)
	must(t, vfs.MkdirAll(clone, "/d0"))
	must(t, vfs.WriteFile(clone, "/d0/ledge.json", label))
	_, err = Open(Config{Drives: config(clone, 1), Store: r.store, Meta: r.Meta, Node: r.Add()})
	wantRefusal(t, err, "is a copy of /d0 on node")
}

func TestADrainingNodeTakesNoNewDrive(t *testing.T) {
	r := newRig(t, 1, 1, 1, 1)
	must(t, r.Nodes[2].Drain(t.Context(), r.Nodes[2].Self().ID))
	wantRefusal(t, r.sets[2].Add("/new"), "is leaving the cluster")
}

func TestADriveIsReplacedOnlyByItsOwnNode(t *testing.T) {
	r := newRig(t, 1, 1, 1, 1)
	r.disks[2].Destroy("/d0")
	r.sets[2].Probe()
	r.sets[0].Probe()
	wantRefusal(t, r.sets[0].Replace("/new"), "ask the node that has the drive")
}
