package ledgetest

import (
	"net"
	"testing"

	"github.com/ledgestore/ledge/internal/pgtest"
)

// Cluster is servers that keep their metadata in one PostgreSQL.
type Cluster struct {
	Nodes    []*Server // in the order in which they joined
	Metadata string    // the database's connection string

	t *testing.T
}

// NewCluster starts PostgreSQL and some nodes, all on loopback.
func NewCluster(t *testing.T, nodes int, prepare ...func(*Server)) *Cluster {
	t.Helper()
	c := ClusterOn(t, pgtest.Start(t).URL())
	for range nodes {
		c.Join(prepare...)
	}
	return c
}

// ClusterOn returns a cluster with no nodes yet, on a database that the test has started.
func ClusterOn(t *testing.T, metadata string) *Cluster { return &Cluster{Metadata: metadata, t: t} }

// Join starts another node. Each of prepare runs as for New, and may override the cluster's flags.
func (c *Cluster) Join(prepare ...func(*Server)) *Server {
	c.t.Helper()
	return New(c.t, "http", append([]func(*Server){c.Enrol}, prepare...)...)
}

// Enrol makes a server a node of the cluster, from its next start.
func (c *Cluster) Enrol(s *Server) {
	s.AddFlags("--metadata", c.Metadata, "--cluster-listen", net.JoinHostPort(loopback, "0"))
	s.AddEnv("LEDGE_CLUSTER_SECRET=the secret of a cluster under test", "LEDGE_MASTER_KEY=the master key of a cluster under test")
	c.Nodes = append(c.Nodes, s)
}

// Flags is a step for New or Join that adds flags, such as --edge.
func Flags(flags ...string) func(*Server) { return func(s *Server) { s.AddFlags(flags...) } }
