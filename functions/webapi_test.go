package functions_test

import "testing"

func TestWebAPIs(t *testing.T) { passesCases(t, "testdata/webapi.js") }
func TestStreams(t *testing.T) { passesCases(t, "testdata/streams.js") }

func TestPlatform(t *testing.T) { passesCases(t, "testdata/platform.js") }

// passesCases runs a script that is built on testdata/cases.js.
func passesCases(t *testing.T, path string) {
	f := newFixture(t)
	f.check(f.deployFile("test", path, 0))
	if report, err := f.run(attached(get("test", "/"), describe)); report != "all passed" {
		t.Errorf("%v\n%s", err, report)
	}
}

func TestClocksStandStillWhileCodeRuns(t *testing.T) {
	f := newFixture(t)
	f.serve(`
		const read = () => [Date.now(), +new Date(), performance.now()].join(), first = read();
		for (let i = 0; i < 1e5; i++);
		await null;
		const still = read() === first, before = Date.now();
		await scheduler.wait(3);
		return new Response([still, Date.now() - before >= 3, Number.isInteger(performance.now())].join())`)
	f.answers(get("test", "/"), "true,true,true")
}

func TestIncomingRequestHasCF(t *testing.T) {
	f := newFixture(t)
	f.serve(`return Response.json([request.cf, request.cf === request.cf, new Request(request).cf?.colo, new Request("http://a.test", request).cf?.colo])`)
	call := get("test", "/")
	f.answers(call, `[null,true,null,null]`)
	call.CF = []byte(`{"colo":"AMS"}`)
	f.answers(call, `[{"colo":"AMS"},true,"AMS","AMS"]`)
}

func TestWebAPIsNameTheirLimits(t *testing.T) {
	f := newFixture(t)
	f.serve(`
		const nested = depth => { let value = 0; while (depth--) value = [value]; return value };
		const form = entries => new Response("a&".repeat(entries) + "a", {headers: {"content-type": "application/x-www-form-urlencoded"}}).formData();
		return new Response(await {
			"/deep": () => structuredClone(nested(2000)).length,
			"/deeper": () => structuredClone(nested(2001)),
			"/sparse": () => structuredClone(Object.assign([], {[2 ** 32 - 2]: 1})).length,
			"/form": () => form(100_000),
		}[new URL(request.url).pathname]())`)
	f.answers(get("test", "/deep"), "1")
	f.answers(get("test", "/sparse"), "4294967295")
	f.refuses(get("test", "/deeper"), "RangeError: objects nested more than 2000 deep")
	f.refuses(get("test", "/form"), "TypeError: the form has more than 100000 entries")
}

func TestALastingSignalKeepsOnlyWhatWaitsForIt(t *testing.T) {
	f := newFixture(t)
	f.check(f.deploy("test", `
		const shutdown = new AbortController(), heard = [], cleaned = new Set(), registry = new FinalizationRegistry(name => cleaned.add(name));
		let unwanted, kept;
		const follower = use => { const signal = AbortSignal.any([shutdown.signal]); use(signal); return signal };
		export default { async fetch(request) {
			if (request.url.endsWith("/follow")) {
				follower(signal => signal.onabort = () => heard.push("listener"));
				kept = AbortSignal.any([follower(() => {})]);
				unwanted = [
					follower(signal => registry.register(signal, "signal")),
					follower(signal => { signal.onabort = () => {}; signal.onabort = null }),
					follower(signal => scheduler.wait(60_000, {signal})), // which ends with this request
				].map(signal => new WeakRef(signal));
				return new Response("following");
			}
			for (let i = 0; i < 64; i++) registry.register(new ArrayBuffer(1 << 16), "garbage");
			if (!cleaned.has("signal") || unwanted.some(ref => ref.deref())) return new Response("held");
			shutdown.abort();
			return new Response([heard, kept.aborted].join());
		} }`, 0))
	f.answers(get("test", "/follow"), "following")
	f.eventually("collecting the signals", func() bool {
		got, err := f.run(get("test", "/churn"))
		f.check(err)
		return got == "listener,true"
	})
}
