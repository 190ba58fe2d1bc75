package target

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/ledgestore/ledge/internal/pgtest"
	"github.com/ledgestore/ledge/internal/slowlink"
)

// Cluster is nodes on this machine, and their PostgreSQL.
type Cluster struct {
	model        *Local // whose binary and root key they use
	database     url.URL
	stopDatabase func() error
	secrets      []string
	nodes        []*Local
}

// StartCluster starts the database of a cluster that has no nodes yet.
func StartCluster(model *Local) (*Cluster, error) {
	address, stop, err := pgtest.Launch()
	if err != nil {
		return nil, err
	}
	database, err := url.Parse(address)
	if err != nil {
		return nil, errors.Join(err, stop())
	}
	secrets := []string{"LEDGE_CLUSTER_SECRET=" + rand.Text(), "LEDGE_MASTER_KEY=" + rand.Text()}
	return &Cluster{model: model, database: *database, stopDatabase: stop, secrets: secrets}, nil
}

// Join starts a core node.
func (c *Cluster) Join(ctx context.Context) (*Local, error) {
	return c.join(ctx, c.database, "--cluster-listen", anyPort)
}

// JoinAcross starts a core node beside the database, and an edge node that has
// link between it and both of them.
func (c *Cluster) JoinAcross(ctx context.Context, link *slowlink.Link) (core, edge *Local, err error) {
	distant := c.database
	if distant.Host, err = link.To(distant.Host); err != nil {
		return nil, nil, err
	}
	if core, err = c.joinBehind(ctx, link, c.database); err != nil {
		return nil, nil, err
	}
	edge, err = c.joinBehind(ctx, link, distant, "--edge", "--colo", "FAR")
	return core, edge, err
}

// joinBehind starts a node that the others reach over link.
func (c *Cluster) joinBehind(ctx context.Context, link *slowlink.Link, database url.URL, flags ...string) (*Local, error) {
	ports, err := FreePorts(1)
	if err != nil {
		return nil, err
	}
	listen := "127.0.0.1:" + ports[0]
	advertise, err := link.To(listen)
	if err != nil {
		return nil, err
	}
	return c.join(ctx, database, append(flags, "--cluster-listen", listen, "--cluster-advertise", advertise)...)
}

func (c *Cluster) join(ctx context.Context, database url.URL, flags ...string) (*Local, error) {
	server, err := NewDaemon()
	if err != nil {
		return nil, err
	}
	node := &Local{Target: c.model.Target, binary: c.model.binary, flags: flags}
	node.Daemon, node.URL = server, nil
	node.env = slices.Concat(c.model.env, c.secrets, []string{"LEDGE_DATA=" + server.Data(), "LEDGE_METADATA=" + database.String()})
	if err = node.Launch(); err == nil {
		err = node.Await(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start a node: %w", err), server.Close())
	}
	c.nodes = append(c.nodes, node)
	return node, nil
}

// Close stops the nodes, the latest first, and then the database.
func (c *Cluster) Close() (err error) {
	for _, node := range slices.Backward(c.nodes) {
		err = errors.Join(err, node.Close())
	}
	return errors.Join(err, c.stopDatabase())
}
