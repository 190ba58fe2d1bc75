package functions_test

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ledgestore/ledge/functions"
	"github.com/ledgestore/ledge/internal/invoke"
	"github.com/ledgestore/ledge/internal/web"
)

var traceTimes = regexp.MustCompile(`,"timestamp":\d+`)

// traced expects the next trace to have an outcome, and each of parts in its JSON.
func (f *fixture) traced(traces <-chan invoke.Trace, outcome invoke.Outcome, parts ...string) {
	f.Helper()
	trace := <-traces
	f.equal(trace.Outcome, outcome)
	text, err := json.Marshal(trace)
	f.check(err)
	for _, part := range parts {
		if !strings.Contains(traceTimes.ReplaceAllString(string(text), ""), part) {
			f.Errorf("no %s in %.2000s", part, text)
		}
	}
}

func TestTailHearsEachEventAcrossDeploys(t *testing.T) {
	f := newFixture(t)
	_, err := f.Tail(t.Context(), "test")
	f.fails(err, invoke.ErrNoScript, "")
	f.serve(`
		let wide = []; for (let i = 0; i < 40; i++) wide = [wide, wide];
		console.log("a", 1, {b: [null]}, undefined); console.info(new Map([[1, 2]])); console.debug(wide);
		ctx.waitUntil(` + nap + `.then(() => console.warn("after")));
		return new Response(null, {status: 201})`)
	f.answers(get("test", "/unheard"), "")
	traces, err := f.Tail(t.Context(), "test")
	f.check(err)

	call := get("test", "/heard")
	call.Request.Query, call.Request.Header = "q=1&X-Amz-Signature=abc", web.Header{{Name: "authorization", Value: "Bearer x"}, {Name: "accept", Value: "*/*"}}
	f.answers(call, "")
	f.traced(traces, invoke.OutcomeOK, `/heard?q=1\u0026X-Amz-Signature=REDACTED"`, `{"accept":"*/*","authorization":"REDACTED"}`, `"status":201`,
		`{"level":"log","message":["a",1,{"b":[null]},"undefined"]},{"level":"info","message":["Map`, `{"level":"warn","message":["after"]}`, `"exceptions":[]`)

	f.check(f.deploy("test", "function inner() {\n\n  throw new RangeError('no')\n}\n"+`export default {
		scheduled() {},
		fetch(request, env, ctx) {
			const path = new URL(request.url).pathname;
			console.log(path);
			while (path == "/spin");
			if (path == "/hoard") globalThis.x = new ArrayBuffer(140 << 20);
			ctx.waitUntil(path == "/later" ? `+nap+`.then(inner) : inner());
			return new Response() } }`, 200))
	const thrown = `"exceptions":[{"name":"RangeError","message":"no","stack":"    at inner (main.js:3:`
	f.refuses(get("test", "/"), "RangeError")
	f.traced(traces, invoke.OutcomeException, thrown)
	f.answers(get("test", "/later"), "")
	f.traced(traces, invoke.OutcomeException, thrown, `"status":200`)
	f.refuses(get("test", "/spin"), "CPU")
	f.traced(traces, invoke.OutcomeCPU, `["/spin"]`)
	f.refuses(get("test", "/hoard"), "memory")
	f.traced(traces, invoke.OutcomeMemory, `["/hoard"]`)
	f.check(f.RunScheduled(t.Context(), "test", "0 * * * *", time.UnixMilli(5)))
	f.traced(traces, invoke.OutcomeOK, `"event":{"cron":"0 * * * *","scheduledTime":5}`)
}

func TestTailsAreBoundedAndNeverHoldAScriptUp(t *testing.T) {
	f := newFixture(t)
	f.serve(`for (let i = 0; request.url.endsWith("/loud") && i < 200; i++) console.debug("x".repeat(4000)); return new Response()`)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var traces <-chan invoke.Trace
	for range 10 {
		var err error
		traces, err = f.Tail(ctx, "test")
		f.check(err)
	}
	_, err := f.Tail(ctx, "test")
	f.fails(err, functions.ErrTooManyTails, "10")

	f.answers(get("test", "/loud"), "")
	loud := <-traces
	f.equal(loud.Truncated && len(loud.Logs) < 70, true)

	for range 100 {
		f.answers(get("test", "/"), "")
	}
	for range 64 {
		f.equal((<-traces).Truncated, false)
	}
	f.answers(get("test", "/"), "")
	f.equal((<-traces).Truncated, true)

	stop()
	for range traces { // it must be closed
		continue
	}
}
