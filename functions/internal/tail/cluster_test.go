package tail

import (
	"context"
	"testing"
	"time"

	"github.com/ledgestore/ledge/internal/cluster"
	"github.com/ledgestore/ledge/internal/cluster/clustertest"
	"github.com/ledgestore/ledge/internal/invoke"
)

func TestAListenerHearsEveryNodeOnceUntilItLeaves(t *testing.T) {
	c := clustertest.New(t, 0)
	var hubs []*Hub
	join := func(node *cluster.Node) *Hub {
		h := new(Hub)
		h.Join(node)
		t.Cleanup(h.End)
		hubs = append(hubs, h)
		return h
	}
	await := func(h *Hub, heard bool) {
		for h.heard("app") != heard {
			time.Sleep(time.Millisecond)
		}
	}
	for range 3 {
		join(c.Add())
	}
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	traces, err := hubs[0].Listen(ctx, "app")
	if err != nil {
		t.Fatal(err)
	}
	expect := func(from int, truncated bool) {
		t.Helper()
		hubs[from].publish(invoke.Trace{Script: "other"})
		hubs[from].publish(invoke.Trace{Script: "app", Time: int64(from)})
		if got := <-traces; got.Script != "app" || got.Time != int64(from) || truncated && !got.Truncated {
			t.Errorf("from node %d: %+v", from, got)
		}
	}
	for i := range hubs {
		expect(i, false)
	}

	c.Cut(1)
	await(hubs[1], false)
	c.Mend(1)
	late := join(c.Add())
	await(hubs[1], true)
	await(late, true)
	expect(1, true)
	expect(3, false)

	leave()
	for _, h := range hubs {
		await(h, false)
	}
	if extra, open := <-traces; open {
		t.Errorf("also heard %+v", extra)
	}
}
