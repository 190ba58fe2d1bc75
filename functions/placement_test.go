package functions_test

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions/internal/limits"
)

func TestAnObjectFollowsItsCallersAndLeavesADrainedNode(t *testing.T) {
	c := newTrio(t)
	c.a.house(countingRoom, askRoom)
	n := 0
	count := func(from *fixture, calls int) {
		t.Helper()
		for range calls {
			n++
			from.answers(get("test", "/"), strconv.Itoa(n))
		}
	}
	endWindow := func(from *fixture) {
		c.skew.Add(int64(limits.MoveWindow))
		count(from, 1)
	}
	count(c.b, 1)
	count(c.edge, 5)
	count(c.a, 15)
	count(c.b, 4)
	endWindow(c.a) // a bare majority is not enough
	count(c.a, limits.MoveCalls)
	c.awake(0, 1)

	endWindow(c.a)
	c.awake(0, 0)
	count(c.b, 1) // the node that gave it up does not take it back
	count(c.edge, 1)
	c.awake(1, 0)

	c.a.check(c.Nodes[1].Drain(t.Context(), c.Nodes[0].Self().ID))
	c.awake(0, 0)
	count(c.a, 1)
	count(c.edge, 1)
	c.awake(0, 1)
}

func TestNoCallFailsOrRunsTwiceAsAnObjectMoves(t *testing.T) {
	c := newTrio(t)
	c.a.house(countingRoom, askRoom)
	c.a.answers(get("test", "/"), "1")
	var (
		given   sync.Map
		count   atomic.Int64
		callers sync.WaitGroup
	)
	ctx, stop := context.WithCancel(t.Context())
	defer callers.Wait()
	defer stop()
	for _, from := range []*fixture{c.b, c.b, c.b, c.b, c.b, c.b, c.b, c.edge} {
		callers.Go(func() {
			for ctx.Err() == nil {
				n, err := from.run(get("test", "/"))
				if _, twice := given.LoadOrStore(n, true); twice || err != nil {
					t.Errorf("a call gave %q (%v)", n, err)
					return
				}
				count.Add(1)
			}
		})
	}
	c.a.eventually("moving", func() bool {
		c.skew.Add(int64(limits.MoveWindow))
		return c.a.Stats().LiveObjects == 0
	})
	goal := count.Load() + 30
	c.a.eventually("counting on", func() bool { return count.Load() > goal })
	stop()
	callers.Wait()
	c.awake(0, 1)

	c.b.stop()
	c.edge.answers(get("test", "/"), strconv.FormatInt(count.Load()+2, 10))
}

func TestACallThatMayHaveRunIsNotSentAgain(t *testing.T) {
	c := newTrio(t)
	c.a.house(`calls = 0
		async hang() { this.calls++; await scheduler.wait(60_000) }
		seen() { return this.calls }`, `
		if (request.method === "GET") return new Response(await room.seen())
		return new Response(await room.hang().catch((e) => e.retryable + " " + e.message))`)
	c.a.answers(get("test", "/"), "0")
	var caller sync.WaitGroup
	caller.Go(func() {
		call := get("test", "/")
		call.Request.Method = "POST"
		c.b.answers(call, "true The connection to the Durable Object's node was lost.")
	})
	c.a.eventually("the call beginning", func() bool { seen, _ := c.a.run(get("test", "/")); return seen == "1" })
	c.Cut(0)
	caller.Wait()
	c.Mend(0)
	c.b.answers(get("test", "/"), "1")
}

func TestEachAlarmRingsOnceInACluster(t *testing.T) {
	c := newTrio(t)
	c.a.house(`set(time) { return this.ctx.storage.setAlarm(time) }
		alarm() { return this.env.ROOMS.getByName("/log").note(this.ctx.id.name) }
		note(name) { const kv = this.ctx.storage.kv; kv.put("rung", [...kv.get("rung") ?? [], name]) }
		rung() { return (this.ctx.storage.kv.get("rung") ?? []).sort().join("") }`, `
		if (room.name === "/log") return new Response(await room.rung())
		for (const name of room.name.slice(1)) await env.ROOMS.getByName(name).set(Date.now() + 300)
		return new Response()`)
	c.a.answers(get("test", "/log"), "")
	c.a.answers(get("test", "/abcd"), "")
	c.edge.answers(get("test", "/efgh"), "")
	rung := func(want string) {
		t.Helper()
		c.a.eventually("ringing "+want, func() bool { got, _ := c.edge.run(get("test", "/log")); return got == want })
	}
	rung("abcdefgh")

	c.a.house(`set(time) { return this.ctx.storage.setAlarm(time) }
		alarm() { this.ctx.storage.kv.put("rung", (this.ctx.storage.kv.get("rung") ?? "") + "once") }
		rung() { return this.ctx.storage.kv.get("rung") }`, `
		return new Response(room.name === "/log" ? await env.ROOMS.getByName("orphan").rung() : await env.ROOMS.getByName("orphan").set(Date.now() + 300))`)
	c.b.answers(get("test", "/set"), "")
	c.b.stop()
	c.Stop(1)
	rung("once")
}

func TestANodeThatReachesNoPeerGivesUpItsObjects(t *testing.T) {
	c := newTrio(t)
	c.a.house(countingRoom, askRoom)
	c.a.answers(get("test", "/"), "1")
	c.Add()
	c.Cut(0)
	c.awake(0, 0)
	if !c.Nodes[0].Stranded() || c.Nodes[1].Stranded() {
		t.Error("only the node whose links all fail is stranded")
	}
	c.b.answers(get("test", "/"), "2")
	c.awake(0, 1)

	for c.Mend(0); c.Nodes[0].Stranded(); {
		time.Sleep(10 * time.Millisecond)
	}
	c.a.answers(get("test", "/"), "3")
}
