package cli

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

const (
	clusterSecretVar = "LEDGE_CLUSTER_SECRET" //nolint:gosec // a name, not a secret
	minEdgeCache     = 1 << 20
)

// completeCluster checks the settings of a node, and refuses some without the rest.
func (f *serveFlags) completeCluster() error {
	switch {
	case f.edgeCache != "" && !f.Edge:
		return misuseError("--edge-cache needs --edge")
	case f.Metadata == "" && (f.ClusterListen != "" || f.ClusterAdvertise != "" || f.Edge):
		return misuseError("--cluster-listen, --cluster-advertise and --edge need --metadata")
	case f.Metadata == "":
		return nil
	case f.ClusterListen == "":
		return misuseError("--metadata needs --cluster-listen HOST:PORT, on which to serve the other nodes")
	case f.ClusterSecret == "" || f.MasterKey == "":
		return misuseError(fmt.Sprintf("--metadata needs %s and %s, each the same on every node", clusterSecretVar, masterKeyVar))
	case f.Edge && f.Colo == "":
		return misuseError("--edge needs --colo NAME, which says where the node is")
	case f.Edge && (len(f.Drives) > 0 || f.Parity != nil):
		return misuseError("an edge node has no drives, so --edge takes no --drive or --parity")
	case f.edgeCache == "":
		return nil
	}
	bytes, err := humanize.ParseBytes(f.edgeCache)
	if f.EdgeCache = int64(bytes); err != nil || f.EdgeCache < minEdgeCache {
		return misuseError(fmt.Sprintf("--edge-cache must be a size such as 1GiB, and at least %s, not %q", size(minEdgeCache), f.edgeCache))
	}
	return nil
}
