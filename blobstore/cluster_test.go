package blobstore

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

func TestReadsAndWritesGoOnWithoutANode(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 3, 3, 3)
	f := n.at[1]
	objects := someObjects(f)
	objects["cut short"] = noise(4, 3*mib)
	finish := f.beginPut("cut short", objects["cut short"])
	n.stop(2)
	f.must(finish())
	objects["later"] = noise(5, 5000)
	f.must(f.put("later", objects["later"]))
	n.leader.want(objects)

	// What was written since has its full parity, and what was not is away, not damaged.
	n.Cut(1)
	n.leader.want(map[string][]byte{"later": objects["later"], "cut short": objects["cut short"]})
	if _, err := n.leader.get("large"); !errors.Is(err, vfs.ErrUnreachable) || errors.Is(err, ErrCorrupt) {
		t.Errorf("with two nodes away: %v", err)
	}
}

func TestAReadGoesRoundASlowNode(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 2, 2, 2)
	objects := someObjects(n.leader)
	for _, slow := range n.at[1:] {
		release := make(chan struct{})
		slow.sim.SetHook(func(op simfs.Op, path string) error {
			if op == simfs.Read && strings.Contains(path, "/segments/") {
				<-release
			}
			return nil
		})
		n.leader.want(objects)
		if h := n.health(); h.Degraded > 0 {
			t.Errorf("the read waited until the node was given up: %+v", h)
		}
		close(release)
	}
}

func TestAFarNodeReadsManyShardsAtOnce(t *testing.T) {
	t.Parallel()
	n := newNodes(t, 2, 2, 2)
	objects := map[string][]byte{"key": noise(1, 5*mib+7)}
	n.leader.must(n.leader.put("key", objects["key"]))
	far := n.join(1)
	var reading atomic.Int32
	var overlapped atomic.Bool
	for _, f := range n.at[:3] {
		f.sim.SetHook(func(op simfs.Op, path string) error {
			if op == simfs.Read && strings.Contains(path, "/segments/") {
				if reading.Add(1) > 12 { // more than hedging could account for
					overlapped.Store(true)
				}
				for i := 0; i < 20 && !overlapped.Load(); i++ {
					time.Sleep(5 * time.Millisecond)
				}
				reading.Add(-1)
			}
			return nil
		})
	}
	if far.want(objects); !overlapped.Load() {
		t.Error("the shards were read one by one")
	}
}

func TestVersionsAndUploadsKeepTheirOrderAcrossNodes(t *testing.T) {
	t.Parallel()
	n, ctx := newNodes(t, 2, 2, 2), t.Context()
	n.leader.must(n.leader.Configure(ctx, n.bucket, func(c *BucketConfig) error {
		c.Versioning = VersioningEnabled
		return nil
	}))
	var versions []uint64
	var uploads []string
	for i := range 9 {
		f := n.at[i%3]
		o, err := f.Put(ctx, n.bucket, "key", contentOf(fmt.Append(nil, i)), PutOptions{})
		f.must(err)
		versions = append(versions, o.sequence)
		// No id comes back, even when the key is left with no history.
		_, err = f.DeleteVersion(ctx, n.bucket, "key", DeleteOptions{Version: o.Version})
		f.must(err)
		u, err := n.at[(i+1)%3].CreateUpload(ctx, n.bucket, "key", UploadOptions{})
		f.must(err)
		uploads = append(uploads, u.ID)
	}
	if !slices.IsSorted(versions) || len(slices.Compact(versions)) != 9 {
		t.Errorf("the versions are %v", versions)
	}
	page, err := n.leader.ListUploads(ctx, n.bucket, ListOptions{Limit: 100}, "")
	n.leader.must(err)
	if !slices.EqualFunc(page.Uploads, uploads, func(u *Upload, id string) bool { return u.ID == id }) {
		t.Errorf("%d uploads are listed, and not as %q", len(page.Uploads), uploads)
	}
}
