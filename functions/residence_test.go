package functions_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/functions/internal/limits"
	"github.com/ledgestore/ledge/functions/internal/settings"
	"github.com/ledgestore/ledge/internal/invoke"
)

// house deploys the script "test": the members of a class Room, and the body of a
// fetch handler in which room is the stub of the object that the path names.
func (f *fixture) house(members, body string) {
	f.Helper()
	code := `import { DurableObject } from "cloudflare:workers"; export class Room extends DurableObject {` + members + `}; ` +
		handler(`const room = env.ROOMS.getByName(new URL(request.url).pathname);`+body)
	bundle, err := functions.Build(writeFiles(f.TB, "main.js", code) + "/main.js")
	f.check(err)
	_, err = f.Publish(f.Context(), "test", functions.Draft{
		Code:       bundle,
		Settings:   settings.Settings{CPUMillis: 20_000, Bindings: []settings.Binding{{Name: "ROOMS", Kind: settings.DurableObject, Class: "Room"}}},
		Migrations: settings.Migrations{Steps: []settings.Step{{Tag: "v1", NewSQLite: []string{"Room"}}}},
	})
	f.check(err)
}

const (
	countingRoom = `async fetch() {
		const n = (await this.ctx.storage.get("n") ?? 0) + 1
		await this.ctx.storage.put("n", n)
		return new Response(n) }`
	askRoom = `return room.fetch(request)`
)

func TestCallsOfAStubArriveInOrderWhileItsObjectWakes(t *testing.T) {
	f := newFixture(t)
	f.house(`seen = []
		note(n) { this.seen.push(n) }
		fetch(request) { this.seen.push(+request.headers.get("n")); return new Response() }
		sorted() { return this.seen.length + " " + this.seen.every((n, i) => n === i) }`, `
		await Promise.all(Array.from({length: 200}, (_, n) => n % 3 ? room.note(n) : room.fetch("http://room/", {headers: {n}})))
		return new Response(await room.sorted())`)
	for i := range 3 {
		f.answers(get("test", "/"+strconv.Itoa(i)), "200 true")
	}
}

func TestNoNumberIsGivenTwiceThroughRedeploys(t *testing.T) {
	f := newFixture(t)
	f.house(countingRoom, askRoom)
	var (
		given   sync.Map
		count   atomic.Int64
		callers sync.WaitGroup
	)
	ctx, stop := context.WithCancel(t.Context())
	for range 16 {
		callers.Go(func() {
			for ctx.Err() == nil {
				n, err := f.run(get("test", "/"))
				if err != nil {
					f.fails(err, invoke.ErrFailed, "its code was updated")
				} else if _, twice := given.LoadOrStore(n, true); twice {
					t.Errorf("%s was given twice", n)
				} else {
					count.Add(1)
				}
			}
		})
	}
	for range 4 {
		goal := count.Load() + 50
		f.eventually("counting", func() bool { return count.Load() > goal })
		f.house(countingRoom, askRoom)
	}
	stop()
	callers.Wait()

	f.check(f.Close())
	f.open(0)
	last, err := f.run(get("test", "/"))
	if n, _ := strconv.ParseInt(last, 10, 64); err != nil || n <= count.Load() {
		t.Errorf("after %d numbers came %q (%v)", count.Load(), last, err)
	}
}

func TestRedeployReplacesAnObjectThatIsStillAtWork(t *testing.T) {
	f := newFixture(t)
	f.house(`fetch() { setInterval(() => this.ctx.storage.kv.put("by", "old"), 1); return new Response("old") }`, askRoom)
	f.answers(get("test", "/"), "old")
	f.house(`async fetch() {
		await this.ctx.storage.put("by", "new")
		await scheduler.wait(20)
		return new Response(await this.ctx.storage.get("by")) }`, askRoom)
	f.answers(get("test", "/"), "new")
	f.check(f.Close())
	f.open(0)
	f.house(`fetch() { return new Response(this.ctx.storage.kv.get("by")) }`, askRoom)
	f.answers(get("test", "/"), "new")
}

func TestIdleObjectsMakeWayAndComeBack(t *testing.T) {
	f := newFixture(t)
	f.house(`calls = 0
		touch() {}
		count() { const n = (this.ctx.storage.kv.get("n") ?? 0) + 1; this.ctx.storage.kv.put("n", n); return n + " " + ++this.calls }`, fmt.Sprintf(`
		const counts = [await room.count(), await room.count()]
		for (let i = 0; i < %d; i += 32) {
			await Promise.all(Array.from({length: 32}, () => env.ROOMS.get(env.ROOMS.newUniqueId()).touch()))
		}
		return new Response([...counts, await room.count()].join())`, 2*limits.ObjectsAtEase))
	f.answers(get("test", "/"), "1 1,2 2,3 1")
}

func TestIdleObjectsGiveUpTheirRunner(t *testing.T) {
	f := newFixture(t)
	f.check(f.Close())
	f.open(2)
	f.house(countingRoom, askRoom)
	for _, want := range []string{"1", "2"} {
		f.answers(get("test", "/"), want)
		for _, name := range []string{"a", "b"} {
			f.check(f.deploy(name, handler(`await scheduler.wait(30); return new Response("ok")`), 0))
		}
		var callers sync.WaitGroup
		callers.Go(func() { f.answers(get("a", "/"), "ok") })
		callers.Go(func() { f.answers(get("b", "/"), "ok") })
		callers.Wait()
	}
}

func TestObjectsThatCallEachOtherComeToAnEnd(t *testing.T) {
	f := newFixture(t)
	f.house(`fetch(request) { return this.env.ROOMS.get(this.ctx.id).fetch(request) }`, askRoom)
	f.refuses(get("test", "/"), "depth limit")
}

func TestCallsBackToAnObjectDoNotAddUpToADepth(t *testing.T) {
	f := newFixture(t)
	f.house(`async serve(n) { for (let i = 0; i < n; i++) await this.env.ROOMS.getByName("other").ping(); return "done" }
		ping() { return this.env.ROOMS.getByName("/").pong() }
		pong() {}`, fmt.Sprintf(`return new Response(await room.serve(%d))`, 2*limits.Hops))
	f.answers(get("test", "/"), "done")
}

// Each chain begins while the call-backs of all before it are still open.
func TestConcurrentCallsBackDoNotAddUpToADepth(t *testing.T) {
	f := newFixture(t)
	f.house(`turns = []
		async serve(i, n) {
			const turn = this.turns[i] = Promise.withResolvers()
			if (i > 0) await turn.promise
			return this.env.ROOMS.getByName("other").ping(i, n)
		}
		ping(i, n) { return this.env.ROOMS.getByName("/").pong(i, n) }
		async pong(i, n) {
			this.all ??= Promise.withResolvers()
			while (i + 1 < n && !this.turns[i + 1]) await scheduler.wait(1);
			(i + 1 < n ? this.turns[i + 1] : this.all).resolve(1)
			return this.all.promise
		}`, fmt.Sprintf(`const n = %d
		return new Response((await Promise.all(Array.from({length: n}, (_, i) => room.serve(i, n)))).length === n)`, 2*limits.Hops))
	f.answers(get("test", "/"), "true")
}

func TestObjectsThatCallEachOtherAfterAWaitComeToAnEnd(t *testing.T) {
	for _, wait := range []string{`await scheduler.wait(1); return again()`, `return new Promise(r => setTimeout(() => r(again())))`} {
		f := newFixture(t)
		f.house(`async fetch(request) { const again = () => this.env.ROOMS.get(this.ctx.id).fetch(request); `+wait+` }`, askRoom)
		f.refuses(get("test", "/"), "depth limit")
	}
}

func TestAnAlarmHandlerMayBeAField(t *testing.T) {
	f := newFixture(t)
	f.house(`rang = Promise.withResolvers()
		alarm = () => this.rang.resolve("rang")
		async ring() { await this.ctx.storage.setAlarm(Date.now()); return this.rang.promise }`, `return new Response(await room.ring())`)
	f.answers(get("test", "/"), "rang")
}

func TestAnObjectThatKillsItsRunnerComesBackWithItsStorage(t *testing.T) {
	f := newFixture(t)
	f.house(countingRoom+` hoard() { for (const kept = []; ; ) kept.push(new Uint8Array(16 << 20).fill(1)) }`,
		`return request.method === "PUT" ? new Response(await room.hoard().catch(e => e.durableObjectReset + " " + /memory/.test(e.message))) : room.fetch(request)`)
	hoard := put(newBody(""))
	f.answers(get("test", hoard.Request.Path), "1")
	f.answers(hoard, "true true")
	f.answers(get("test", hoard.Request.Path), "2")
}

func TestAnObjectGetsTheLimitsOfARequestWithEachEvent(t *testing.T) {
	f := newFixture(t)
	f.house(fmt.Sprintf(`async fetch(request) {
		if (request.method === "HEAD") return new Response()
		const other = this.env.ROOMS.getByName("other")
		await Promise.all(Array.from({length: %d}, () => other.fetch("http://room/", {method: "HEAD"})))
		return new Response("done") }`, limits.Subrequests*2/3), askRoom)
	f.answers(get("test", "/"), "done")
	f.answers(get("test", "/"), "done")
}

func TestBodiesStreamThroughAnObject(t *testing.T) {
	f := newFixture(t)
	f.house(`fetch(request) { return new Response(request.body.pipeThrough(new TransformStream({transform: (chunk, out) => out.enqueue(chunk)}))) }`, askRoom)
	text := strings.Repeat("0123456789", 100_000)
	f.answers(put(newBody(text)), text)
}

func TestTailHearsEachEventOfAnObject(t *testing.T) {
	f := newFixture(t)
	f.house(`fetch(request) { console.log("inside"); return new Response(null, {status: 204}) }`, `return room.fetch("http://room/door")`)
	f.answers(get("test", "/"), "") // so that the object is older than the tail
	traces, err := f.Tail(t.Context(), "test")
	f.check(err)
	f.answers(get("test", "/"), "")
	trace := <-traces
	if len(trace.Logs) != 1 {
		t.Fatalf("got %+v, want one line", trace)
	}
	f.equal(fmt.Sprint(trace.Event.Request.URL, " ", trace.Event.Response.Status, " ", trace.Logs[0].Text()), "http://room/door 204 inside")
}

func BenchmarkIncrement(b *testing.B) {
	f := newFixture(b)
	f.house(countingRoom, askRoom)
	b.SetParallelism(32)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := f.run(get("test", "/")); err != nil {
				b.Error(err)
			}
		}
	})
}
