//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestClusterChangesItsDrivesOnline(t *testing.T) {
	t.Parallel()
	disks := t.TempDir()
	disk := func(name string) string { return filepath.Join(disks, name) }
	c := ledgetest.NewCluster(t, 0)
	join := func(name string) *ledgetest.Server { return c.Join(ledgetest.Flags("--drive", disk(name))) }
	first, second, third := join("a"), join("b"), join("c")
	objects := sample(t, first.NewBucket("files"), "spread")

	must(t, os.RemoveAll(disk("b")))
	second.Run("heal", "--replace", disk("b"))

	third.Run("drive", "add", disk("d"))
	expectMentions(t, third.Run("drive", "retire", disk("c")), "has left the store")
	must(t, os.RemoveAll(disk("c")))

	id := nodeID(t, first)
	first.Stop()
	fourth := join("e")
	fourth.Bucket("files").ExpectExactly(objects)
	awaitNode(t, second, id, "down")
	expectMentions(t, second.Run("node", "drain", id), "holds nothing")
	second.Run("node", "forget", id)
	if status := ask[storeStatus](t, fourth, "status"); len(status.Drives) != 3 || status.Degraded > 0 || status.CanLose != 1 {
		t.Errorf("after one drive was replaced, one retired and one lost with its node: %+v", status)
	}

	third.Kill()
	fourth.Bucket("files").ExpectExactly(objects)
}
