package cluster_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/peer"
	"github.com/ledgestore/ledge/kvstore"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func edge(cfg *cluster.Config) { cfg.Edge, cfg.Colo = true, "SYD" }

func await(n *cluster.Node, id string, wanted func(cluster.Member) bool) {
	for {
		changed := n.Changed()
		if m, _ := n.Member(id); wanted(m) {
			return
		}
		<-changed
	}
}

func refused(t *testing.T, cfg cluster.Config, reason string) {
	t.Helper()
	var err error
	cfg.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	if _, err := cluster.Join(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("want a refusal that says %q, got %v", reason, err)
	}
}

func TestANodeKeepsItsIDAtANewAddress(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, 2)
	id := c.Nodes[1].Self().ID
	c.Stop(1)
	if m, ok := c.Nodes[0].Member(id); !ok || m.Alive {
		t.Fatalf("a stopped node: %+v, %t", m, ok)
	}
	c.Start(1).Answer("who", func(context.Context, []byte) ([]byte, error) { return []byte("me"), nil })
	reply, err := c.Nodes[0].Call(t.Context(), id, "who", nil)
	if string(reply) != "me" || len(c.Nodes[0].Members()) != 2 {
		t.Errorf("after a restart: %q, %v, %+v", reply, err, c.Nodes[0].Members())
	}
}

func TestAStrangerIsRefusedAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, 0)
	first := c.Config()
	first.Edge = true
	refused(t, first, "without --edge first")
	var member cluster.Config
	var log strings.Builder
	c.Add(func(cfg *cluster.Config) {
		cfg.Secret, cfg.Log = "short", slog.New(slog.NewTextHandler(&log, nil))
		member = *cfg
	})
	if !strings.Contains(log.String(), "short enough to guess") {
		t.Errorf("the log says: %s", &log)
	}
	for reason, edit := range map[string]func(*cluster.Config){
		"needs LEDGE_CLUSTER_SECRET":  func(cfg *cluster.Config) { cfg.Secret = "" },
		"LEDGE_CLUSTER_SECRET is not": func(cfg *cluster.Config) { cfg.Secret = "another" },
		"--cluster-advertise":         func(cfg *cluster.Config) { cfg.Address = "0.0.0.0:9002" },
	} {
		cfg := c.Config()
		edit(&cfg)
		refused(t, cfg, reason)
		if files, _ := os.ReadDir(cfg.DataDir); len(files) > 0 {
			t.Errorf("%s: left %v", reason, files)
		}
	}
	c.Stop(0)
	other := member
	other.Store = "another"
	refused(t, other, "belongs to store")
	member.Edge = true
	refused(t, member, "cannot change")
	if members := c.Start(0).Members(); len(members) != 1 {
		t.Errorf("members: %+v", members)
	}
}

func TestAskWaitsForEveryLiveNodeAndNoOther(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, 3)
	c.Add(edge)
	for _, n := range c.Nodes {
		n.Answer("id", func(context.Context, []byte) ([]byte, error) { return []byte(n.Self().ID), nil })
	}
	c.Cut(1)
	if replies, err := c.Nodes[0].Ask(t.Context(), "id", nil); !errors.Is(err, peer.ErrUnreachable) || len(replies) != 3 {
		t.Errorf("with a live node cut off: %q, %v", replies, err)
	}
	c.Stop(1)
	replies, err := c.Nodes[0].Ask(t.Context(), "id", nil)
	if err != nil || len(replies) != 3 {
		t.Errorf("with that node stopped: %q, %v", replies, err)
	}
	for id, reply := range replies {
		if id != string(reply) {
			t.Errorf("%s replied as %s", id, reply)
		}
	}
}

func TestALapsedLeaseIsNoticedAndTakenAgain(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, 2)
	id := c.Add(edge).Self().ID
	entry, err := c.Meta.Get(t.Context(), "Mn"+id)
	must(t, err)
	token := strings.Split(strings.Split(string(entry.Value), `"lease":"`)[1], `"`)[0]
	must(t, c.Meta.Release(t.Context(), kvstore.Lease{Name: "node/" + id, Token: token}))
	// Holding its name keeps the node from coming back before the others have looked.
	blocker, err := c.Meta.Acquire(t.Context(), "node/"+id, 1<<40)
	must(t, err)
	for _, n := range c.Nodes {
		await(n, id, func(m cluster.Member) bool { return !m.Alive })
	}
	must(t, c.Meta.Release(t.Context(), blocker))
	await(c.Nodes[0], id, func(m cluster.Member) bool { return m.Alive && m.Colo == "SYD" })
}

func TestANodeThatStopsIsNotSaidToHaveLapsed(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, 0)
	var log strings.Builder
	core := c.Add(func(cfg *cluster.Config) { cfg.Log = slog.New(slog.NewTextHandler(&log, nil)) })
	c.Add(edge)
	// The core node asks, and so looks at the lease, at every step of the stop.
	ctx, stopped := context.WithCancel(t.Context())
	var asking sync.WaitGroup
	asking.Go(func() {
		for ctx.Err() == nil {
			_, _ = core.Ask(ctx, "nothing", nil)
		}
	})
	for range 5 {
		c.Stop(1)
		c.Start(1)
	}
	stopped()
	asking.Wait()
	if c.Stop(0); strings.Contains(log.String(), "lapsed") {
		t.Errorf("the log says: %s", &log)
	}
}

func TestAStrandedNodeIsDownUntilItReachesAPeer(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, 3)
	id := c.Nodes[0].Self().ID
	c.Cut(0) // it can still call the others
	await(c.Nodes[1], id, func(m cluster.Member) bool { return !m.Alive })
	if !c.Nodes[0].Stranded() || c.Nodes[1].Stranded() || c.Nodes[2].Stranded() {
		t.Error("only the node that is cut off is stranded")
	}
	c.Mend(0)
	await(c.Nodes[1], id, func(m cluster.Member) bool { return m.Alive })
}

func TestDrainAndForget(t *testing.T) {
	t.Parallel()
	c, ctx := clustertest.New(t, 1), t.Context()
	var leaver cluster.Config
	stayer, id := c.Nodes[0], c.Add(func(cfg *cluster.Config) { leaver = *cfg }).Self().ID
	must(t, stayer.Drain(ctx, id))
	for want, errs := range map[error][]error{
		cluster.ErrRefused:    {stayer.Drain(ctx, stayer.Self().ID), stayer.Forget(ctx, id)},
		cluster.ErrNoSuchNode: {stayer.Drain(ctx, "none"), stayer.Forget(ctx, "none")},
	} {
		for _, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("want %v, got %v", want, err)
			}
		}
	}
	c.Stop(1)
	if !c.Start(1).Self().Draining {
		t.Error("a restart ended the drain")
	}
	c.Stop(1)
	must(t, stayer.Forget(ctx, id))
	refused(t, leaver, "was removed from the cluster")
	if members := stayer.Members(); len(members) != 1 {
		t.Errorf("members: %+v", members)
	}
}

func TestAnEdgeRelaysThroughAnyCoreNode(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, 2)
	c.Cut(0)
	c.Cut(1)
	far := c.Add(edge)
	if _, err := far.Relay(t.Context(), nil); !errors.Is(err, kvstore.ErrUnavailable) {
		t.Errorf("with no core node in reach: %v", err)
	}
	c.Mend(1)
	if _, err := far.Relay(t.Context(), nil); err != nil {
		t.Errorf("with one in reach: %v", err)
	}
}
