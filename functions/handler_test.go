package functions_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

const nap = `new Promise(r => setTimeout(r, 5))`

// deployGreeting deploys a program as "test", with the variable GREETING.
func (f *fixture) deployGreeting(program string) {
	f.Helper()
	code, err := functions.Build(writeFiles(f.TB, "main.js", program) + "/main.js")
	f.check(err)
	bindings := []functions.Binding{{Name: "GREETING", Kind: functions.TextBinding, Text: "hello"}}
	_, err = f.Deploy(f.Context(), "test", code, functions.DeployOptions{Bindings: bindings})
	f.check(err)
}

func TestEveryFormOfScriptHandlesBothEvents(t *testing.T) {
	f := newFixture(t)
	for form, program := range map[string]string{
		"module": `let seen; export default {
			fetch: (request, env) => new Response(env.GREETING + seen),
			scheduled(c, env, ctx) { c.noRetry(); ctx.waitUntil(` + nap + `.then(() => seen = [, c.type, c.cron, c.scheduledTime])) } }`,
		"class": `import { WorkerEntrypoint } from "cloudflare:workers"; let seen;
			export default class extends WorkerEntrypoint {
				fetch = () => new Response(this.env.GREETING + seen);
				scheduled(c) { this.ctx.waitUntil(` + nap + `.then(() => seen = [, c.type, c.cron, c.scheduledTime])) } }`,
		"service worker": `let seen;
			addEventListener("fetch", e => e.respondWith(new Response(GREETING + seen)));
			self.addEventListener("scheduled", e => e.waitUntil(` + nap + `.then(() => seen = [, e.type, e.cron, e.scheduledTime])))`,
	} {
		t.Run(form, func(t *testing.T) {
			f := &fixture{TB: t, Service: f.Service}
			f.deployGreeting(program)
			f.check(f.RunScheduled(t.Context(), "test", "*/5 * * * *", time.UnixMilli(1_700_000_000_000)))
			f.answers(get("test", "/"), "hello,scheduled,*/5 * * * *,1700000000000")
		})
	}
}

func TestEventsWithoutAWorkingHandlerFail(t *testing.T) {
	f := newFixture(t)
	fire := func() error { return f.RunScheduled(t.Context(), "test", "* * * * *", time.Now()) }
	for _, program := range []string{`export default {}`, `export default function () {}`, `addEventListener("error", () => {})`} {
		f.fails(f.deploy("test", program, 0), functions.ErrInvalid, "no fetch handler")
	}
	f.serve(`return new Response()`)
	f.fails(fire(), invoke.ErrFailed, "no scheduled handler")

	f.check(f.deploy("test", `export default { async scheduled() { await `+nap+`; throw new RangeError("late") } }`, 0))
	f.fails(fire(), invoke.ErrFailed, "RangeError: late")
	f.refuses(get("test", "/"), "no fetch handler")

	f.check(f.deploy("test", `export default { scheduled() { for (;;); } }`, 20))
	f.fails(fire(), invoke.ErrFailed, "CPU time limit")
}

func TestFetchListeners(t *testing.T) {
	f := newFixture(t)
	f.deployGreeting(`
		const removed = e => e.respondWith(new Response("removed"));
		addEventListener("fetch", removed);
		removeEventListener("fetch", removed);
		addEventListener("fetch", { handleEvent(e) {
			const path = new URL(e.request.url).pathname;
			if (path == "/kind") e.respondWith(new Response([e instanceof FetchEvent, e instanceof Event, e.type]));
			if (path == "/twice") { e.respondWith(new Response()); e.respondWith(new Response()) }
			if (path == "/forgiven") { e.passThroughOnException(); throw new Error("forgiven") }
			if (path == "/late") e.waitUntil(` + nap + `.then(() => e.respondWith(new Response())));
		} });
		addEventListener("fetch", e => e.request.url.match(/kind|second/) && e.respondWith(` + nap + `.then(() => new Response("second"))))`)
	f.answers(get("test", "/kind"), "true,true,fetch")
	f.answers(get("test", "/second"), "second")
	f.refuses(get("test", "/twice"), "already been called")
	f.refuses(get("test", "/unwanted"), "no fetch listener called respondWith")
	for _, path := range []string{"/unwanted", "/forgiven", "/late"} {
		f.answers(attached(get("test", path), describe), "GET http://example.test:9000"+path)
	}
	f.logs("must be called before the listener returns")
}

func TestWaitUntilOutlivesAnExceptionAndAClient(t *testing.T) {
	f := newFixture(t)
	f.serve(`ctx.waitUntil(` + nap + `.then(() => console.log("reported"))); throw new Error("broken")`)
	f.refuses(get("test", "/"), "broken")
	f.logs("reported")

	f.serve(`
		if (request.method == "GET") return new Response("well");
		const gate = fetch(request.url);
		ctx.waitUntil(gate.then(() => ` + nap + `).then(() => console.log("finished")));
		await gate;
		return new Response(request.body)`)
	ctx, leave := context.WithCancel(t.Context())
	left := make(chan struct{})
	upload := newBody("unread")
	f.serveDeparting(ctx, attached(put(upload), func(r *web.Request) *web.Response {
		f.answers(get("test", "/"), "well") // by now the server has heard of waitUntil
		leave()
		<-left
		return describe(r)
	}))
	close(left)
	f.logs("finished")
	f.equal(upload.closes.Load(), int32(0))
}

func (f *fixture) serveDeparting(ctx context.Context, call invoke.Call) {
	f.Helper()
	if _, err := f.Run(ctx, call); !errors.Is(err, context.Canceled) {
		f.Errorf("got %v for a client that left", err)
	}
}
