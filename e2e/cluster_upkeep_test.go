//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestClusterIsScrubbedAndBackedUpThroughAnyNode(t *testing.T) {
	t.Parallel()
	c, dest := ledgetest.NewCluster(t, 3), t.TempDir()
	first, second, third := c.Nodes[0], c.Nodes[1], c.Nodes[2]
	objects := sample(t, second.NewBucket("files"), "early")
	var full, incremental struct{ ID, Parent string }
	must(t, json.Unmarshal([]byte(second.Shell(".", ledgeLine("backup %s --json", dest))), &full))
	objects["late"] = []byte("with an id from another block")
	must(t, first.Bucket("files").Put("late", objects["late"]))
	must(t, json.Unmarshal([]byte(third.Shell(".", ledgeLine("backup %s --json", dest))), &incremental))
	if incremental.Parent != full.ID {
		t.Errorf("the second backup built on %q, want %q", incremental.Parent, full.ID)
	}

	shards, err := filepath.Glob(filepath.Join(second.Data(), "drives", "*", "segments", "*"))
	must(t, err)
	for _, path := range shards {
		must(t, os.Truncate(path, 100))
	}
	if job := ask[endedJob](t, third, "scrub"); job.Result.Repaired != len(shards) || job.Result.Degraded+job.Result.LostCount > 0 {
		t.Errorf("with %d shards damaged, the scrub found %+v", len(shards), job.Result)
	}

	leads := func(s *ledgetest.Server) bool { return strings.Contains(s.Log(), "now looks after the stored data") }
	if !leads(first) || slices.ContainsFunc(c.Nodes[1:], leads) {
		t.Error("the first node is not the only one to have led")
	}
	first.Stop()
	second.Bucket("files").ExpectExactly(objects)
	for key := range objects {
		must(t, third.Bucket("files").Delete(key))
	}
	first.Start()
	// A scrub also ends the shared segments, which their nodes would go on filling.
	if job := ask[endedJob](t, first, "scrub"); job.Result.LostCount+job.Result.UnknownFiles > 0 {
		t.Errorf("the second scrub found %+v", job.Result)
	}
	ledgetest.Eventually(t, "every shard to go", func() bool {
		return !slices.ContainsFunc(c.Nodes, func(s *ledgetest.Server) bool { return len(shardsOn(t, s)) > 0 })
	})

	restored := ledgetest.New(t, "http", func(s *ledgetest.Server) { s.Shell(".", ledgeLine("restore %s", dest)) })
	restored.Bucket("files").ExpectExactly(objects)
}
