//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/ledgestore/ledge/e2e/internal/ledgetest"
)

func TestClusterRingsTheAlarmsOfADeadNodeOnce(t *testing.T) {
	t.Parallel()
	nodes := ledgetest.NewCluster(t, 3).Nodes
	nodes[1].Run("deploy", "testdata/reminders")
	at := func(s *ledgetest.Server, path string) string { return s.At("reminders.fn.localhost", path) }

	nodes[0].Expect(at(nodes[0], "/set"), http.StatusOK, "set") // so it has the objects and the database
	nodes[0].Kill()
	ledgetest.Eventually(t, "the alarms", func() bool {
		reply := nodes[1].Fetch(http.MethodGet, at(nodes[1], "/"), "")
		return reply.Status == http.StatusOK && len(reply.Body) >= len("[abcdef]")
	})
	for _, s := range nodes[1:] {
		s.Expect(at(s, "/"), http.StatusOK, "[abcdef]")
	}
}
