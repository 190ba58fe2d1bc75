package clusterdrives

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

const shard = drive.SegmentsDir + "/0000000000000001"

// rig is nodes on loopback, each with simulated disks of its own.
type rig struct {
	*clustertest.Cluster
	t     *testing.T
	store Store
	disks []*simfs.FS
	sets  []*drive.Set // nil while a node is stopped
}

// newRig starts a node for each number of drives.
func newRig(t *testing.T, parity int, drives ...int) *rig {
	t.Parallel()
	r := &rig{Cluster: clustertest.New(t, 0), t: t, store: Store{Identity: drive.Identity{Store: "store", Parity: parity}}}
	t.Cleanup(func() {
		for i := range r.sets {
			r.stop(i)
		}
	})
	for _, n := range drives {
		r.join(config(simfs.New(), n))
	}
	return r
}

func config(disk *simfs.FS, drives int) drive.Config {
	cfg := drive.Config{FS: disk, DataDir: "/data", Parity: drive.DefaultParity, Log: slog.New(slog.DiscardHandler), Manual: true}
	for i := range drives {
		cfg.Paths = append(cfg.Paths, fmt.Sprintf("/d%d", i))
	}
	return cfg
}

func (r *rig) join(cfg drive.Config) *drive.Set {
	r.t.Helper()
	r.Add()
	r.disks, r.sets = append(r.disks, cfg.FS.(*simfs.FS)), append(r.sets, nil)
	return r.open(len(r.sets)-1, cfg)
}

func (r *rig) open(i int, cfg drive.Config) *drive.Set {
	r.t.Helper()
	set, err := Open(Config{Drives: cfg, Store: r.store, Meta: r.Meta, Node: r.Nodes[i]})
	must(r.t, err)
	r.sets[i] = set
	return set
}

func (r *rig) stop(i int) {
	if r.sets[i] != nil {
		must(r.t, r.sets[i].Close())
		r.sets[i] = nil
		r.Stop(i)
	}
}

func (r *rig) start(i int) *drive.Set {
	r.t.Helper()
	r.Start(i)
	return r.open(i, config(r.disks[i], 0))
}

// seenBy returns the first drive of a node, as another node has it.
func (r *rig) seenBy(viewer, owner int) *drive.Drive {
	return r.sets[viewer].Drive(r.sets[owner].Own()[0].ID)
}

func write(d *drive.Drive, text string) error {
	f, err := d.Create(shard, vfs.Cached)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.WriteSynced([]byte(text), 0); err != nil {
		return err
	}
	return d.SyncDir(drive.SegmentsDir)
}

func wantText(t *testing.T, d *drive.Drive, want string) {
	t.Helper()
	f, err := d.Open(shard, vfs.Cached)
	must(t, err)
	defer f.Close()
	got := make([]byte, len(want))
	if err := f.ReadAt(got, 0); err != nil || string(got) != want {
		t.Errorf("read %q, %v; want %q", got, err, want)
	}
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want a refusal with %q", err, words)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
