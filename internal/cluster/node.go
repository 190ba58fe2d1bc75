// Package cluster knows which nodes share a store, and lets them call each other.
//
// The metadata store decides everything: a node is a member because a record
// says so, and alive while it holds the lease that its record names. Nodes
// never vote, and whether one can reach another changes no membership.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/ledgestore/ledge/internal/peer"
	"github.com/ledgestore/ledge/kvstore"
)

// Config says which cluster to make or join, and as what.
type Config struct {
	Meta     *kvstore.Store
	DataDir  string       // keeps the node's id
	Listener net.Listener // for other nodes; closed by Close, or by a Join that fails
	Address  string       // at which they reach it; "" for the listener's own
	Secret   string
	Store    string // the id of the store, which salts the secret
	Colo     string
	Edge     bool
	Log      *slog.Logger

	StretchRounds int // of a new cluster's secret; zero for the default
}

// Node is this process's place in a cluster. A nil Node is a single machine: it
// has no members, serves nothing, and Ask gets no replies.
type Node struct {
	id       string
	cfg      Config
	endpoint *peer.Endpoint
	stop     func()

	lease   kvstore.Lease // Join, attend and Close have it in turn
	members atomic.Pointer[roll]
	loading *semaphore.Weighted // so that an older roll never replaces a newer

	stranded atomic.Bool
}

// Join makes the cluster if the metadata has none, and becomes a live member of
// it. A node that does not belong is refused before anything is recorded.
func Join(ctx context.Context, cfg Config) (*Node, error) {
	n := &Node{cfg: cfg, loading: semaphore.NewWeighted(1)}
	n.members.Store(&roll{replaced: make(chan struct{})})
	key, err := n.admit(ctx)
	if err == nil {
		n.endpoint, err = peer.Listen(peer.Config{ID: n.id, Key: key, Listener: cfg.Listener, Log: cfg.Log})
	}
	if err != nil {
		return nil, errors.Join(err, cfg.Listener.Close())
	}
	if !cfg.Edge {
		n.Answer(relayService, n.commitRelayed)
		n.Answer(helloService, n.answerHello)
	}
	if err := n.arrive(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("join the cluster: %w", err), n.endpoint.Close())
	}
	life, cancel := context.WithCancel(context.Background())
	var tasks sync.WaitGroup
	tasks.Go(func() { n.attend(life) })
	tasks.Go(func() { n.follow(life) })
	if !cfg.Edge {
		tasks.Go(func() { n.patrol(life) })
		tasks.Go(func() { n.watchPeers(life) })
	}
	n.stop = func() { cancel(); tasks.Wait() }
	return n, nil
}

// Close stops serving and gives up the lease, so that nobody waits for it to
// lapse. The node stays a member.
func (n *Node) Close() error {
	if n == nil {
		return nil
	}
	n.stop()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if err := n.depart(ctx); err != nil {
		n.cfg.Log.Warn("could not tell the cluster that this node is stopping", "error", err)
	}
	return n.endpoint.Close()
}
