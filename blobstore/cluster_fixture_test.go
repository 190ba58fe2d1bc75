package blobstore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/clusterdrives"
	"github.com/ledgestore/ledge/internal/drive"
	"github.com/ledgestore/ledge/internal/vfs/simfs"
)

// nodes is a cluster of parity 2 on loopback, whose leader the test appoints.
type nodes struct {
	*clustertest.Cluster
	t      *testing.T
	at     []*fixture
	bucket *Bucket

	leader *fixture
	term   context.Context
	resign func()
}

// newNodes starts a node for each number of drives. The first leads.
func newNodes(t *testing.T, drives ...int) *nodes {
	n := &nodes{Cluster: clustertest.New(t, 0), t: t, resign: func() {}}
	t.Cleanup(func() {
		n.resign()
		for i := range n.at {
			n.stop(i)
		}
	})
	for _, count := range drives {
		n.join(count)
	}
	n.appoint(0)
	return n
}

func (n *nodes) join(drives int) *fixture {
	n.t.Helper()
	f, node, log := &fixture{t: n.t, sim: simfs.New()}, n.Add(), slog.New(slog.DiscardHandler)
	for i := range drives {
		f.paths = append(f.paths, fmt.Sprintf("/d%d", i))
	}
	var err error
	f.drives, err = clusterdrives.Open(clusterdrives.Config{
		Drives: drive.Config{FS: f.sim, DataDir: "/data", Paths: f.paths, Parity: drive.DefaultParity, Log: log, Manual: true},
		Store:  clusterdrives.Store{Identity: drive.Identity{Store: "store", Parity: 2}}, Meta: n.Meta, Node: node,
	})
	f.must(err)
	f.Store, err = Open(n.t.Context(), Config{Drives: f.drives, Meta: n.Meta, Cluster: node, Log: log, Manual: true})
	f.must(err)
	if n.at = append(n.at, f); n.bucket == nil {
		n.bucket, err = f.CreateBucket(n.t.Context(), "bucket", "root")
		f.must(err)
	}
	f.bucket = n.bucket
	return f
}

func (n *nodes) stop(i int) {
	if f := n.at[i]; f.Store != nil {
		f.must(errors.Join(f.Close(), f.drives.Close()))
		f.Store = nil
		n.Stop(i)
	}
}

func (n *nodes) appoint(i int) {
	n.resign()
	ctx, cancel := context.WithCancel(context.Background())
	began := make(chan context.Context)
	var leading sync.WaitGroup
	leading.Go(func() {
		n.at[i].blobs.Lead(ctx, func(term context.Context) {
			began <- term
			<-term.Done()
		})
	})
	n.leader, n.term, n.resign = n.at[i], <-began, func() { cancel(); leading.Wait() }
}

// rounds runs enough upkeep for anything that can be done at once.
func (n *nodes) rounds() (err error) {
	for range 4 {
		err = n.leader.Maintain(n.term)
	}
	return err
}

// until runs upkeep until done says so.
func (n *nodes) until(what string, done func() bool) {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if err := n.leader.Maintain(n.term); time.Now().After(deadline) {
			n.t.Fatalf("it never came about that %s; upkeep says %v", what, err)
		}
	}
}

// shares returns, for each segment with files, how many each node has.
func (n *nodes) shares() map[string][]int {
	shares := map[string][]int{}
	for i, f := range n.at {
		for _, path := range f.shards() {
			name := filepath.Base(path)
			if shares[name] == nil {
				shares[name] = make([]int, len(n.at))
			}
			shares[name][i]++
		}
	}
	return shares
}

func (n *nodes) health() Health {
	n.t.Helper()
	h, err := n.leader.Health(n.t.Context())
	n.leader.must(err)
	return h
}
