package functions_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/ledgestore/ledge/internal/web"
)

const overCPU, overStack, overMemory, overAny = "CPU time limit", "call stack size", "memory limit", "exceeded the"

var runaways = []struct{ code, reason string }{
	{`while (true);`, overCPU},
	{`for (;;) try { while (true); } catch {} finally { continue }`, overCPU},
	{`for (;;) await null`, overCPU},
	{`await new Promise(() => { const again = () => queueMicrotask(again); again() })`, overCPU},
	{`for (;;) { await new Promise(r => setTimeout(r)); for (let i = 0; i < 2e4; i++); }`, overCPU},
	{`new Headers({a: 1}).forEach(() => { for (;;); })`, overCPU},
	{`throw { toString() { for (;;); } }`, overCPU},
	{`/^(?=a)(a+)+$/.test("a".repeat(50) + "b")`, overCPU},
	{`globalThis.x = 7n ** 500000000n`, overAny},
	{`Array.from(new Uint8Array(1e6), Math.random).sort()`, overAny},
	{`new Array(1e9).fill(0)`, overAny},
	{`let o = []; for (let i = 0; i < 40; i++) o = [o, o]; JSON.stringify(o)`, overAny},
	{`const down = () => down() + 1; down()`, overStack},
	{`JSON.parse("[".repeat(5e6))`, overStack},
	{`const o = {}, p = new Proxy(o, {}); Object.setPrototypeOf(o, p); p.x`, overStack},
	{`const e = new Error(); e.name = e; String(e)`, overStack},
	{`const a = []; a.push(a); a.flat(Infinity)`, overStack},
	{`globalThis.x = "x".repeat(2 ** 30)`, overMemory},
	{`globalThis.x = new ArrayBuffer(2 ** 32)`, overMemory},
	{`new Uint8Array(2 ** 30).copyWithin(1, 0)`, overMemory},
	{`globalThis.x = new ArrayBuffer(140 << 20)`, overMemory},
	{`let s = "x"; for (let i = 0; i < 30; i++) s += s; s.indexOf("y")`, overMemory},
	{`const a = []; for (;;) a.push(new Uint8Array(1 << 20))`, overMemory},
	{`await new Promise(() => {})`, "nothing can settle"},
	{`return "text"`, "did not return a Response"},
	{`return new Response("", {headers: {a: "x".repeat(1 << 20)}})`, "larger than 128 KiB"},
	{`for (;;) setTimeout(() => {}, 1e6)`, "at most 10000 timers"},
}

// serveRunaway deploys a script that runs code for /run, and is well otherwise.
func (f *fixture) serveRunaway(code string, cpuMillis int) {
	f.Helper()
	f.check(f.deploy("test", handler(`if (request.url.endsWith("/run")) {`+code+`} return new Response("well")`), cpuMillis))
}

func TestRunawaysFailAloneAndTheNextRequestWorks(t *testing.T) {
	const ample = 20_000 // ms, so that another limit is met first
	f := newFixture(t)
	f.check(f.deploy("bystander", "let n = 0;"+handler(`return new Response(++n)`), 0))
	runs := 0
	try := func(code string, cpuMillis int, reason string) {
		t.Run(fmt.Sprint(cpuMillis, "ms ", code), func(t *testing.T) {
			f := &fixture{TB: t, Service: f.Service}
			f.serveRunaway(code, cpuMillis)
			runs++
			var during sync.WaitGroup
			during.Go(func() { f.answers(get("bystander", "/"), fmt.Sprint(runs)) })
			f.refuses(get("test", "/run"), reason)
			f.answers(get("test", "/"), "well")
			during.Wait()
		})
	}
	for _, c := range runaways {
		if c.reason == overCPU || c.reason == overAny {
			try(c.code, 50, c.reason)
		} else {
			try(c.code, 50, "")
			try(c.code, ample, c.reason)
		}
	}
	// One that heeds an interrupt, and one that does not. BenchmarkRunaways has them all.
	try(`while (true);`, 0, overCPU)
	try(`/^(?=a)(a+)+$/.test("a".repeat(50) + "b")`, 0, overCPU)
}

// BenchmarkRunaways times each runaway to its failure, under a low limit and the default.
func BenchmarkRunaways(b *testing.B) {
	service := newFixture(b).Service
	for _, cpuMillis := range []int{50, 1000} {
		for _, c := range runaways {
			b.Run(fmt.Sprintf("%dms/%.30s", cpuMillis, c.code), func(b *testing.B) {
				f := &fixture{TB: b, Service: service}
				f.serveRunaway(c.code, cpuMillis)
				for b.Loop() {
					f.refuses(get("test", "/run"), "")
				}
				f.answers(get("test", "/"), "well")
			})
		}
	}
}

func TestWaitingAndGarbageAreFree(t *testing.T) {
	f := newFixture(t)
	f.check(f.deploy("test", handler(`await new Promise(r => setTimeout(r, 150)); return new Response("rested")`), 50))
	f.answers(get("test", "/"), "rested")

	f.check(f.deploy("test", handler(`
		globalThis.kept = new Uint8Array(100 << 20);
		for (let i = 0; i < 300; i++) new Uint8Array(1 << 20);
		return new Response("fits")`), 20_000))
	f.answers(get("test", "/"), "fits")
}

func TestReadingABodyEarnsCPUTime(t *testing.T) {
	f := newFixture(t)
	f.check(f.deploy("test", handler(`
		const size = (await request.arrayBuffer()).byteLength;
		for (let i = 0; i < 2e6; i++);
		return new Response(size)`), 20))
	f.answers(put(newBody(strings.Repeat("x", 100<<20))), "104857600")
	f.refuses(put(newBody("x")), "CPU time limit")
	f.refuses(put(&body{reader: strings.NewReader(strings.Repeat("x", 1<<20)), length: 1 << 30}), "larger than the memory limit")
}

func TestRequestsShareAnIsolateButNotTheirIO(t *testing.T) {
	const requests = 50
	f := newFixture(t)
	f.check(f.deploy("test", `let arrived = 0; const all = Promise.withResolvers();`+handler(`
		const awake = setTimeout(() => {}, 60000);
		if (++arrived == `+fmt.Sprint(requests)+`) all.resolve();
		await all.promise;
		clearTimeout(awake);
		return fetch(request)`), 0))
	var clients sync.WaitGroup
	for i := range requests {
		clients.Go(func() { f.answers(attached(get("test", "/"), newBody(fmt.Sprint(i)).origin), fmt.Sprint(i)) })
	}
	clients.Wait()

	f.serve(`const old = globalThis.kept; globalThis.kept = request; return new Response(old?.body)`)
	f.answers(put(newBody("private")), "")
	f.refuses(put(newBody("other")), "on behalf of a different request")
}

func TestRunawaySparesTheRequestsBesideIt(t *testing.T) {
	f := newFixture(t)
	f.check(f.deploy("test", handler(`
		if (request.url.endsWith("/hang")) await new Promise(() => {});
		while (request.url.endsWith("/spin"));
		return fetch(request)`), 50))
	f.answers(attached(get("test", "/"), func(r *web.Request) *web.Response {
		f.refuses(get("test", "/hang"), "nothing can settle")
		f.refuses(get("test", "/spin"), "CPU time limit")
		return describe(r)
	}), "GET http://example.test:9000/")
}

func TestConsoleIsStructuredAndBounded(t *testing.T) {
	f := newFixture(t)
	f.serve(`
		const cycle = {n: [1, "two"]}; cycle.self = cycle;
		console.warn("%s is %d%%\n\x1b", "load", 5.5, new Headers({a: 1}), cycle.n, null);
		console.log(cycle, {get bad() { throw 1 }}, "x".repeat(1e6));
		for (let i = 0; i < 1000; i++) console.log("again");
		return new Response()`)
	f.answers(get("test", "/"), "")
	f.logs(`level=WARN msg=console script=test text="load is 5%\n\x1b Headers [[\"a\", \"1\"]] [1, \"two\"] null"`)
	f.logs("more than 256 lines")
	f.equal(strings.Count(f.log.String(), "\n"), 257)
	f.equal(strings.Count(f.log.String(), "x") < 2*4096, true)
}

func TestErrorsPointIntoTheAuthorsSource(t *testing.T) {
	f := newFixture(t)
	f.check(f.deploy("test", "function inner() {\n\n  throw new RangeError('no\\x1b')\n}\n"+handler("inner()"), 0))
	f.refuses(get("test", "/"), "uncaught RangeError: no\uFFFD\n    at inner (main.js:3:")
}
