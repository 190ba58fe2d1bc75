package job

import (
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ledgestore/ledge/blobstore"
	"github.com/ledgestore/ledge/internal/adminapi"
	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/clusterdrives"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// join starts a node on disk. Only one may lead, as the embedded store elects nobody.
func join(t *testing.T, c *clustertest.Cluster, disk *simfs.FS, leads bool) *Runner {
	t.Helper()
	node, log := c.Add(), slog.New(slog.DiscardHandler)
	drives, err := clusterdrives.Open(clusterdrives.Config{
		Drives: drive.Config{FS: disk, DataDir: "/data", Paths: []string{"/d"}, Parity: drive.DefaultParity, Log: log},
		Store:  clusterdrives.Store{Identity: drive.Identity{Store: "store", Parity: 1}}, Meta: c.Meta, Node: node,
	})
	must(t, err)
	blobs, err := blobstore.Open(t.Context(), blobstore.Config{Drives: drives, Meta: c.Meta, Cluster: node, Log: log, Manual: !leads})
	must(t, err)
	r := New(Config{Blobs: blobs, Drives: drives, Meta: c.Meta, Cluster: node, DataDir: t.TempDir(), Log: log})
	t.Cleanup(func() { must(t, errors.Join(r.Close(), blobs.Close(), drives.Close())) })
	return r
}

func TestEveryNodeFollowsTheOneJob(t *testing.T) {
	c, disk := clustertest.New(t, 0), simfs.New()
	other, runner := join(t, c, simfs.New(), false), join(t, c, simfs.New(), false)
	join(t, c, disk, true)
	if job, ok := other.Latest(); ok {
		t.Fatalf("before any was started: %+v", job)
	}
	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	disk.SetHook(func(op simfs.Op, path string) error {
		if op == simfs.List && strings.HasSuffix(path, drive.SegmentsDir) { // the scrub's last step
			<-held
		}
		return nil
	})

	scrub := runner.Start(t.Context(), adminapi.Scrub)
	if job := other.Start(t.Context(), adminapi.Scrub); !job.Started.Equal(scrub.Started) || other.own().Kind != "" {
		t.Errorf("a second scrub began: %+v", job)
	}
	if job := other.Start(t.Context(), adminapi.Heal); job.Kind != adminapi.Heal || runner.own().Kind != adminapi.Heal {
		t.Errorf("a heal did not take over: %+v", job)
	}
	c.Cut(1)
	if job, _ := other.Latest(); job.Running || !strings.Contains(job.Error, runner.Cluster.Self().ID) {
		t.Errorf("with its node out of reach: %+v", job)
	}

	release()
	job, _ := other.Latest()
	for deadline := time.Now().Add(time.Minute); job.Result == nil && time.Now().Before(deadline); job, _ = other.Latest() {
		time.Sleep(10 * time.Millisecond)
	}
	if job.Kind != adminapi.Heal || job.Result == nil || job.Error != "" {
		t.Errorf("it ended as %+v", job)
	}
}
