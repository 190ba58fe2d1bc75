// Package clustertest runs several nodes in one process, over loopback and one
// embedded metadata store. That store's Lead elects nobody: it runs every caller.
package clustertest

import (
	"log/slog"
	"net"
	"testing"

	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs"
	"github.com/ledgestore/ledge/kvstore"
)

// Cluster is some nodes, which stop when the test ends.
type Cluster struct {
	Meta  *kvstore.Store
	Nodes []*cluster.Node // in order of joining

	t     testing.TB
	seats []*seat
}

type seat struct {
	cfg     cluster.Config
	gate    *gate
	running bool
}

// New starts size core nodes over a new store.
func New(t testing.TB, size int) *Cluster {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	drives, err := drive.Open(drive.Config{FS: vfs.OS{}, DataDir: t.TempDir(), Paths: []string{t.TempDir()}, Parity: drive.DefaultParity, Log: log})
	must(t, err)
	t.Cleanup(func() { must(t, drives.Close()) })
	meta, err := kvstore.Open(kvstore.Config{Drives: drives, Log: log})
	must(t, err)
	t.Cleanup(func() { must(t, meta.Close()) })
	return Over(t, meta, size)
}

// Over is New for a store that the test has opened.
func Over(t testing.TB, meta *kvstore.Store, size int) *Cluster {
	t.Helper()
	c := &Cluster{Meta: meta, t: t}
	t.Cleanup(func() {
		for i := range c.Nodes {
			c.Stop(i)
		}
	})
	for range size {
		c.Add()
	}
	return c
}

// Config returns the settings of a new core node, but for its listener.
func (c *Cluster) Config() cluster.Config {
	return cluster.Config{ //nolint:gosec // a made-up secret
		Meta: c.Meta, DataDir: c.t.TempDir(), Secret: "the tests' secret", Store: "the tests' store",
		StretchRounds: 1, Log: slog.New(slog.DiscardHandler),
	}
}

// Add joins one more node, whose Config the edits may change.
func (c *Cluster) Add(edits ...func(*cluster.Config)) *cluster.Node {
	c.t.Helper()
	cfg := c.Config()
	for _, edit := range edits {
		edit(&cfg)
	}
	c.seats, c.Nodes = append(c.seats, &seat{cfg: cfg}), append(c.Nodes, nil)
	return c.Start(len(c.Nodes) - 1)
}

// Start brings a stopped node back, with its id and a new address.
func (c *Cluster) Start(i int) *cluster.Node {
	c.t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(c.t, err)
	s := c.seats[i]
	s.gate = &gate{Listener: listener}
	s.cfg.Listener = s.gate
	c.Nodes[i], err = cluster.Join(c.t.Context(), s.cfg)
	must(c.t, err)
	s.running = true
	c.refresh()
	return c.Nodes[i]
}

// Stop ends a node and its lease. The others know by the time that it returns.
func (c *Cluster) Stop(i int) {
	c.t.Helper()
	if s := c.seats[i]; s.running {
		s.running = false
		must(c.t, c.Nodes[i].Close())
		c.refresh()
	}
}

// Cut breaks every connection to a node until Mend. The node keeps its lease,
// unless it has two peers and the second that it takes to find itself stranded.
func (c *Cluster) Cut(i int) { c.seats[i].gate.set(true) }

// Mend undoes Cut.
func (c *Cluster) Mend(i int) { c.seats[i].gate.set(false) }

func (c *Cluster) refresh() {
	c.t.Helper()
	for i, s := range c.seats {
		if s.running && c.t.Context().Err() == nil {
			must(c.t, c.Nodes[i].Refresh(c.t.Context()))
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
