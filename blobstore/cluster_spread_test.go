package blobstore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
	"github.com/ledgestore/ledge/kvstore"
)

// wantSpread waits until no node has more than two files of any segment.
func (n *nodes) wantSpread() {
	n.t.Helper()
	n.until("all is spread", func() bool {
		for _, share := range n.shares() {
			if slices.Max(share) > 2 {
				return false
			}
		}
		return n.health().Unspread == 0
	})
}

func someObjects(f *fixture) map[string][]byte {
	f.t.Helper()
	objects := map[string][]byte{"small": noise(1, 100), "medium": noise(2, 200_000), "large": noise(3, mib+1)}
	for key, data := range objects {
		f.must(f.put(key, data))
	}
	return objects
}

func TestSegmentsSpreadWhenNodesJoin(t *testing.T) {
	// Six shards can move as they are, and ten must be encoded anew.
	for _, width := range []int{6, 10} {
		t.Run(fmt.Sprint(width, " shards"), func(t *testing.T) {
			t.Parallel()
			n := newNodes(t, width)
			objects := someObjects(n.at[0])
			second := n.join(2)
			early, err := second.Open(t.Context(), n.bucket, "large", nil)
			second.must(err)
			n.join(2)
			if h := n.health(); h.Unspread != 2 {
				t.Errorf("%d segments are to be spread", h.Unspread)
			}
			n.appoint(2)
			n.until("the records are spread", func() bool { return n.health().Unspread == 0 })
			if got, err := io.ReadAll(early); err != nil || !bytes.Equal(got, objects["large"]) {
				t.Errorf("a reader from before got %d bytes: %v", len(got), err)
			}
			early.Close()
			n.wantSpread()

			n.stop(0)
			second.want(objects)
			n.leader.drives.Probe()
			if h := n.health(); h.CanLose != 0 || h.ReadOnly != nil {
				t.Errorf("without the first node: %+v", h)
			}
		})
	}
}

func TestADrainedNodeIsNotNeeded(t *testing.T) {
	for name, drives := range map[string][]int{"shards move": {2, 2, 2, 2, 2, 2}, "data is encoded anew": {2, 2, 2, 2}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNodes(t, drives...)
			objects, leaving := someObjects(n.at[2]), n.Nodes[1].Self().ID
			n.at[2].must(n.at[2].drives.RetireNode(leaving))
			n.until("its drives have left", func() bool {
				return !slices.ContainsFunc(n.health().Drives, func(d DriveHealth) bool { return d.Node == leaving })
			})
			n.wantSpread()
			n.stop(1)
			n.stop(2)
			n.at[3].want(objects)
		})
	}
}

func TestAnyNodeScrubsAndReportsDamage(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 2, 2, 2)
	objects := someObjects(n.at[1])
	n.at[1].rot("/d0", "/d1")
	if report := n.at[2].scrub(false); report.Repaired != 4 || report.Bytes == 0 || report.Degraded+report.LostCount+report.Unknown != 0 {
		t.Errorf("the scrub found %+v", report)
	}
	n.at[2].rot("/d0", "/d1")
	n.at[1].want(objects)
	n.leader.must(n.rounds())
	if report := n.leader.scrub(false); report.Repaired > 2 { // the large segment's data is on two nodes of three
		t.Errorf("what a read met was left for %+v", report)
	}
	n.stop(2)
	n.at[1].want(objects)
}

func TestAHealKeepsToEachNodesShare(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 3, 3, 3)
	objects := someObjects(n.leader)
	n.leader.scrub(false)
	n.stop(2)
	if report := n.at[1].scrub(true); report.Degraded != 2 || report.Repaired != 0 {
		t.Errorf("with no third node: %+v", report)
	}
	n.join(2)
	if report := n.at[1].scrub(true); report.Degraded != 0 || report.Repaired != 4 {
		t.Errorf("with a new one: %+v", report)
	}
	n.stop(1)
	n.leader.want(objects)
}

func TestALeaderThatIsDeposedInARepairPublishesNothing(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 6)
	n.leader.must(n.leader.put("key", noise(1, mib+1)))
	second := n.join(2)
	n.join(2)
	lease, err := n.Meta.Acquire(t.Context(), "term", time.Hour)
	second.must(err)
	second.sim.SetHook(func(op simfs.Op, path string) error {
		if op == simfs.Sync && strings.Contains(path, "/segments/") {
			return n.Meta.Release(t.Context(), lease)
		}
		return nil
	})
	if err := n.leader.Maintain(kvstore.Fenced(n.term, lease)); !errors.Is(err, kvstore.ErrLeaseLost) {
		t.Errorf("the round ended with %v", err)
	}
	if files := second.shards(); len(files) != 2 || !strings.HasSuffix(files[0], vfs.TempSuffix) || !strings.HasSuffix(files[1], vfs.TempSuffix) {
		t.Errorf("the new node has %q", files)
	}
	n.appoint(1)
	n.wantSpread()
}

func TestWhatADrainEncodedAnewSpreadsToTheNextNode(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 3, 2, 2)
	objects, leaving := someObjects(n.leader), n.Nodes[2].Self().ID
	n.leader.must(n.leader.drives.RetireNode(leaving))
	n.until("its drives have left", func() bool { return len(n.health().Drives) == 5 })
	last := n.join(2)
	n.wantSpread()
	n.stop(0)
	last.want(objects)
}

func TestNodesThatAreAwayAreNotTakenForDamage(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 2, 2, 2)
	f, data := n.leader, noise(1, 200_000)
	ways := []Encryption{{}, {Cipher: CustomerKey, Key: noise(2, CustomerKeyBytes)}}
	for _, e := range ways {
		_, err := f.Put(t.Context(), n.bucket, fmt.Sprint(e.Cipher), Content{Body: bytes.NewReader(data), Size: -1}, PutOptions{Encryption: e})
		f.must(err)
	}
	n.stop(1)
	n.stop(2)
	for _, e := range ways {
		r, err := f.OpenVersion(t.Context(), n.bucket, fmt.Sprint(e.Cipher), ReadOptions{CustomerKey: e.Key})
		f.must(err)
		if _, err := io.ReadAll(r); !errors.Is(err, vfs.ErrUnreachable) || errors.Is(err, ErrCorrupt) {
			t.Errorf("cipher %d: %v", e.Cipher, err)
		}
		r.Close()
	}
	for _, heal := range []bool{false, true} {
		if report := f.scrub(heal); report.LostCount != 0 || report.UnavailableCount != len(ways) {
			t.Errorf("heal %t: %+v", heal, report)
		}
	}
}
