package functions_test

import (
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/storetest"
)

// trio is the services of two core nodes and an edge node, over one store.
type trio struct {
	*clustertest.Cluster
	a, b, edge *fixture
	skew       atomic.Int64
}

func newTrio(t *testing.T) *trio {
	t.Parallel()
	stack := storetest.New(t)
	c := &trio{Cluster: clustertest.Over(t, stack.Meta, 2)}
	c.Add(func(cfg *cluster.Config) { cfg.Edge = true })
	open := func(node *cluster.Node) *fixture {
		f := &fixture{TB: t, stack: stack}
		var err error
		f.Service, err = functions.Open(t.Context(), functions.Config{
			Meta: stack.Meta, Secrets: stack.Secrets, Blobs: stack.Blobs.Values(), Cluster: node,
			Log: slog.New(slog.NewTextHandler(&f.log, nil)), Now: func() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) },
		})
		f.check(err)
		t.Cleanup(f.stop)
		return f
	}
	c.a, c.b, c.edge = open(c.Nodes[0]), open(c.Nodes[1]), open(c.Nodes[2])
	return c
}

func (f *fixture) stop() {
	if f.Service != nil {
		f.check(f.Close())
		f.Service = nil
	}
}

// awake expects so many objects on each core node, and none at the edge.
func (c *trio) awake(onA, onB int64) {
	c.a.Helper()
	c.a.eventually("the objects being in their places", func() bool {
		return c.a.Stats().LiveObjects == onA && c.b.Stats().LiveObjects == onB && c.edge.Stats().LiveObjects == 0
	})
}

func TestADeletedScriptLeavesNothingOnOtherNodes(t *testing.T) {
	c := newTrio(t)
	deploy := func() {
		c.a.serve(`if (await caches.default.match(request)) return new Response("hit")
			await caches.default.put(request, new Response("kept", {headers: {"cache-control": "max-age=600"}}))
			return new Response("miss")`)
	}
	deploy()
	c.b.eventually("caching", func() bool { return c.b.mentions("/", "hit") })
	c.a.check(c.a.Delete(t.Context(), "test"))
	c.b.eventually("the runner going", func() bool { return c.b.Stats().Runners == 0 })
	deploy()
	c.b.answers(get("test", "/"), "miss")
}
