//go:build e2e

package formattest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/ledgestore/ledge/internal/pgtest"
)

// writeCluster writes the sample "services", and converts that to three nodes
// and an edge node that has been forgotten.
func writeCluster(t *testing.T) {
	dir, ctx, pg := t.TempDir(), t.Context(), pgtest.Start(t)
	writeServices(t, filepath.Join(dir, "a"), pg)

	a, b, c := serve(t, nodeConfig(pg, dir, "a")), serve(t, nodeConfig(pg, dir, "b")), serve(t, nodeConfig(pg, dir, "c"))
	edge := serve(t, nodeConfig(pg, dir, "edge"))
	edge.stop()
	a.eventually("the edge node is forgotten", func() bool {
		_, err := a.admin.ForgetNode(ctx, edge.Info.Node)
		return err == nil
	})
	b.awaitHealth()
	check(t, b.bucket("inbox").Put(ctx, "clustered", []byte(clusterText)))
	_, err := a.admin.Scrub(ctx)
	check(t, err)
	a.eventually("the scrub ends", func() bool {
		job, err := a.admin.Job(ctx)
		return err == nil && !job.Running
	})
	a.awaitHealth()
	for _, s := range []*server{a, b, c} {
		s.stop()
	}
	check(t, acquireSampleLease(t, openMetadata(t, pg)))

	dump, err := exec.CommandContext(ctx, "pg_dump", "--inserts", "--no-owner", pg.URL()).Output()
	check(t, err)
	// What is left is SQL for any version of PostgreSQL.
	dump = regexp.MustCompile(`(?m)^(--.*|\\.*|SET .*|SELECT .*|)\n`).ReplaceAll(dump, nil)
	check(t, os.WriteFile(filepath.Join(dir, dumpName), dump, 0o600))
	saveSample(t, "cluster", pack(t, dir))
}
