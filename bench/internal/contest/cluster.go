package contest

import (
	"context"
	"errors"

	"github.com/ledgestore/ledge/bench/internal/target"
)

const clusterNodes = 3

// Cluster runs the workloads through one of three nodes, and on a single node.
// All share this machine, so it shows what a cluster costs and not what it adds.
func (c *Contest) Cluster(ctx context.Context, single *target.Local) (err error) {
	cluster, err := target.StartCluster(single)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	var node *target.Local
	for range clusterNodes {
		if node, err = cluster.Join(ctx); err != nil {
			return err
		}
	}
	through := node.Target
	through.Name, through.Daemon = "three nodes", nil // one process's use would be only a part
	return c.Servers(ctx, []target.Target{through, single.Target}, nil)
}
