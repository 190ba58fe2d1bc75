package cli

import (
	"strings"
	"testing"

	"github.com/ledgestore/ledge/internal/adminapi"
)

func TestWrongClusterSettings(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	const node = "serve --metadata postgres://db.test/ledge --cluster-listen 127.0.0.1:0"
	s.expect(exitMisuse, clusterSecretVar, strings.Fields(node)...)
	s.env[clusterSecretVar], s.env[masterKeyVar] = "the secret of the cluster", "the master key"
	for line, part := range map[string]string{
		"serve --edge --colo SYD":                       "need --metadata",
		"serve --cluster-listen 127.0.0.1:0":            "need --metadata",
		"serve --metadata postgres://db.test/ledge":     "--cluster-listen",
		node + " --edge":                                "--colo",
		node + " --edge --colo SYD --parity 1":          "no drives",
		node + " --edge-cache 1GiB":                     "needs --edge",
		node + " --edge --colo SYD --edge-cache plenty": "plenty",
		"node drain": "ledge node drain NODE",
	} {
		s.expect(exitMisuse, part, strings.Fields(line)...)
	}
}

func TestSingleMachineHasNoNodes(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	s.serve()
	s.expect(0, "not in a cluster", "node", "list")
	s.expect(0, "[]", "node", "list", "--json")
	s.expect(exitFailed, "not in a cluster", "node", "drain", "a")
	s.expect(exitFailed, "not in a cluster", "node", "forget", "a")
}

// Only the node that has a drive can replace it, and a disk is not the trouble if its node is down.
func TestAdviceFitsTheNodeThatIsAsked(t *testing.T) {
	t.Parallel()
	status := adminapi.Status{
		Nodes: []adminapi.Node{{ID: "a", State: adminapi.Up, Self: true, Drives: 1}, {ID: "b", State: adminapi.Down, Drives: 1}},
		Drives: []adminapi.Drive{
			{Node: "a", Path: "/mnt/ours", State: adminapi.Offline}, {Node: "b", Path: "/mnt/theirs", State: adminapi.Offline},
		},
	}
	var text strings.Builder
	a := &app{Process: newShell(t).process(nil, nil, nil)}
	a.adviseOn(&text, status)
	if got := text.String(); !strings.Contains(got, "--replace /mnt/ours\n") || !strings.Contains(got, "node drain b") || strings.Contains(got, "theirs") {
		t.Error(got)
	}
	status.State, status.Nodes = adminapi.Damaged, append(status.Nodes, adminapi.Node{ID: "c", State: adminapi.Up})
	a.adviseOn(&text, status)
	if got := text.String(); strings.Count(got, "before you replace or drain") != 1 || !strings.Contains(got, "c has no drives") {
		t.Error(got)
	}
}
