package blob

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/blobstore/internal/ids"
	"github.com/ledgestore/ledge/blobstore/internal/segment"
	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/clusterdrives"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
	"github.com/ledgestore/ledge/kvstore"
)

func TestALeaderThatWakesLateLeavesItsSuccessorsShardAlone(t *testing.T) {
	ctx, log, c := t.Context(), slog.New(slog.DiscardHandler), clustertest.New(t, 2)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var nodes []*Store
	for _, node := range c.Nodes {
		drives, err := clusterdrives.Open(clusterdrives.Config{
			Drives: drive.Config{FS: simfs.New(), DataDir: "/data", Paths: []string{"/d"}, Parity: drive.DefaultParity, Log: log, Manual: true},
			Store:  clusterdrives.Store{Identity: drive.Identity{Store: "store", Parity: 1}}, Meta: c.Meta, Node: node,
		})
		must(err)
		defer drives.Close()
		s := Open(Config{Drives: drives, Meta: c.Meta, IDs: ids.NewSource(c.Meta, true), Cluster: node, Log: log})
		defer s.Close()
		nodes = append(nodes, s)
	}
	old, next := nodes[0], nodes[1]
	blob, err := next.Write(ctx, strings.NewReader("kept"), -1, nil)
	must(err)
	var txn kvstore.Txn
	blob.Link(&txn)
	must(c.Meta.Commit(ctx, &txn))
	id := blob.record.ID
	blob.Close()
	r, err := next.hurry(ctx, id)
	must(err)

	for _, d := range old.drives.Drives() { // its own, and the other's
		for _, change := range []segment.Change{segment.DropShard, segment.DropPartial, segment.Publish} {
			must(old.alter(ctx, r, d, segment.DropShard))
			wake, err := old.prepare(ctx, r, d)
			must(err)
			if outcome, err := next.repair(ctx, id, treatment{verify: true, pace: unpaced}); outcome.Rebuilt != 1 {
				t.Fatalf("the successor's repair: %+v, %v", outcome, err)
			}
			if err := wake(change); !errors.Is(err, kvstore.ErrLeaseLost) {
				t.Errorf("change %d on %s: %v", change, d, err)
			}
			if bad, err := next.shards.Check(ctx, r.Layout, r.usedRows, unpaced); len(bad) > 0 || err != nil {
				t.Errorf("change %d on %s has harmed shards %v (%v)", change, d, bad, err)
			}
		}
	}
}
