// Checks of fetch, service bindings and the Cache API, against the origin in origin_test.go.

const O = "http://origin.test";
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const seen = async (...args) => (await fetch(...args)).json();
const via = (status, to) => `${O}/status?is=${status}&to=${encodeURIComponent(to)}`;
const stream = (text) => new Response(text).body.pipeThrough(copying());
const copying = () => new TransformStream({ transform: (chunk, out) => out.enqueue(chunk) });

function equal(got, want) {
  if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error(`got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
}

async function rejects(promise, pattern) {
  const outcome = await promise.then(() => "no error", (error) => `${error.name}: ${error.message}`);
  if (!pattern.test(outcome)) throw new Error(`got ${outcome}, want ${pattern}`);
}

async function hanging(count) {
  while ((await seen(`${O}/hanging`)) !== count) await sleep(1);
}

const checks = {
  async "a request goes as it was written"() {
    const plain = await seen(`${O}/a%2Fb?q=1 2#part`, { method: "PUT", body: "é", headers: { host: "x", connection: "close", "x-a": "1" } });
    equal([plain.line, plain.length, plain.body], ["PUT origin.test/a%2Fb?q=1%202", 2, "é"]);
    equal(Object.keys(plain.headers), ["Cdn-Loop", "Content-Length", "Content-Type", "X-A"]);
    equal((await seen(`${O}//a%2Fb`)).line, "GET origin.test//a%2Fb");
    equal((await seen(O, { method: "POST", body: "" })).length, 0);
    equal((await seen(O, { method: "POST", body: stream("abc") })).length, -1);
    equal((await seen(O, { cache: "no-store" })).headers.Pragma, ["no-cache"]);
  },
  async "an answer comes as it was sent"() {
    const r = await fetch(`${O}/status?is=404#part`);
    equal([r.status, r.statusText, r.url, r.redirected, r.headers.getSetCookie()], [404, "Not Found", `${O}/status?is=404`, false, ["a=1", "b=2"]]);
    equal((await fetch(`${O}/status?is=204`)).body, null);
    const head = await fetch(`${O}/short`, { method: "HEAD" });
    equal([head.body, head.headers.get("content-length")], [null, "10"]);
    await rejects((await fetch(`${O}/short`)).text(), /broke off/);
  },
  async "what cannot be reached says why"() {
    for (const url of ["http://inner.test/", "http://0x0a.1/", "http://[::ffff:10.0.0.1]/", via(302, "http://inner.test/"), via(307, "//10.0.0.1")]) {
      await rejects(fetch(url), /TypeError.*--allow-net/);
    }
    await rejects(fetch("http://missing.test/"), /no host missing.test/);
    await rejects(fetch(via(302, "ftp://origin.test/")), /only http and https/);
  },
  async redirects() {
    const init = { method: "POST", body: "data", headers: { authorization: "secret" } };
    for (const [status, line, body] of [[301, "GET", ""], [302, "GET", ""], [303, "GET", ""], [307, "POST", "data"], [308, "POST", "data"]]) {
      const r = await fetch(via(status, "/end"), init);
      const got = await r.json();
      equal([r.url, r.redirected, got.line, got.body, "Content-Type" in got.headers], [`${O}/end`, true, `${line} origin.test/end`, body, !!body]);
      equal(got.headers.Authorization, ["secret"]);
    }
    equal((await seen(via(307, "http://other.test/"), init)).headers.Authorization, undefined);
    equal((await seen(via(302, via(307, "/")), { method: "PUT", body: "x".repeat(100_000) })).length, 100_000);
    equal((await fetch(via(302, "/"), { redirect: "manual" })).headers.get("location"), "/");
    equal((await fetch(`${O}/status?is=302`)).status, 302);
    await rejects(fetch(via(307, "/"), { method: "POST", body: stream("x") }), /was a stream/);
    await rejects(fetch(`${O}/circle`), /Too many redirects/);
  },
  async "an abort hangs up"() {
    await rejects(fetch(O, { signal: AbortSignal.abort() }), /AbortError/);
    await rejects(fetch(`${O}/hang`, { signal: AbortSignal.timeout(5) }), /TimeoutError/);
    await hanging(0);

    let controller = new AbortController();
    const many = Array.from({ length: 70 }, () => rejects(fetch(`${O}/hang`, controller), /AbortError/)); // some wait their turn
    await sleep(20);
    controller.abort();
    await Promise.all(many);
    await hanging(0);

    for (const read of [(r) => r.text(), (r) => r.body.pipeTo(new WritableStream())]) {
      controller = new AbortController();
      const reading = read(await fetch(`${O}/trickle`, controller));
      await sleep(5);
      controller.abort(new RangeError("enough"));
      await rejects(reading, /RangeError: enough/);
      await hanging(0);
    }
  },
  async "a script sees plain bytes"(env) {
    const r = await fetch(`${O}/gzip`);
    equal([r.headers.get("content-encoding"), await r.text()], ["gzip", "plain text"]);
    const packed = await (await fetch(`${O}/gzip`, { encodeResponseBody: "manual" })).bytes();
    equal(packed[0], 0x1f);
    const again = await fetch(`${O}/gzip`);
    equal((await seen(O, { method: "PUT", body: again.body, headers: again.headers })).length, packed.length);
    for (const coding of ["gzip", "br"]) {
      equal(await (await env.PEER.fetch(`${O}/encode?as=${coding}`)).text(), "mine");
      equal((await (await env.PEER.fetch(`${O}/encode?as=${coding}`, { encodeResponseBody: "manual" })).bytes()).length > 4, true);
    }
    equal(await (await env.PEER.fetch(`${O}/encode?as=gzip&manual`, { encodeResponseBody: "manual" })).text(), "mine");
    await rejects((await env.PEER.fetch(`${O}/encode?as=gzip&manual`)).text(), /decode gzip/);
  },
  async "service bindings"(env) {
    const r = await env.PEER.fetch("https://any.name/describe?q", { method: "POST", body: "data", cf: { mine: 1 } });
    equal([r.statusText, await r.json()], ["Described", ["POST", "https://any.name/describe?q", "4", "data", { mine: 1 }]]);
    await rejects(env.GONE.fetch(O), /service gone: .*no such script/);
    await rejects(env.PEER.fetch(`${O}/throw`), /service peer: .*on purpose/);
    const deep = await (await env.PEER.fetch(`${O}/deeper`)).text();
    equal([deep.split(">").length, /depth limit/.test(deep)], [16, true]);
  },
  async "the Cache API"(env) {
    const cache = caches.default, named = await caches.open("named"), key = `${O}/entry`;
    const match = (headers) => cache.match(new Request(key, { headers }));
    const date = "Tue, 01 Jan 2030 00:00:00 GMT";
    equal([cache instanceof Cache, cache === caches.default, await cache.match(key)], [true, true, undefined]);
    equal(await cache.put(key, new Response(stream("0123456789"), { headers: { etag: 'W/"1"', "last-modified": date } })), undefined);

    const hit = await cache.match(new URL(`${key}#part`));
    equal([hit.status, hit.headers.get("cf-cache-status"), hit.headers.get("content-length"), await hit.text()], [200, "HIT", "10", "0123456789"]);
    const part = await match({ range: "bytes=-3" });
    equal([part.status, part.headers.get("content-range"), await part.text()], [206, "bytes 7-9/10", "789"]);
    for (const [headers, status] of [
      [{ range: "bytes=0-" }, 206], [{ range: "bytes=10-" }, 416], [{ range: "pages=1" }, 200], [{ range: "bytes=1-", "if-range": '"2"' }, 200],
      [{ "if-none-match": '"0", "1"' }, 304], [{ "if-none-match": '"2"', "if-modified-since": date }, 200], [{ "if-modified-since": date }, 304],
    ]) {
      equal((await match(headers)).status, status);
    }

    const post = new Request(key, { method: "POST" });
    equal([await cache.match(post), await named.match(key), await (await caches.open("")).match(key), await cache.match(`${key}?q`)], [null, null, null, null]);
    equal((await cache.match(post, { ignoreMethod: true })).status, 200);
    equal(await (await env.PEER.fetch(`${O}/lookup`)).text(), "undefined");
    equal([await cache.delete(post), await cache.delete(key), await cache.delete(key)], [false, true, false]);

    await rejects(cache.put(post, new Response("")), /TypeError.*non-GET/);
    await rejects(cache.put(key, new Response("", { status: 206 })), /TypeError.*206/);
    await rejects(cache.put(key, new Response("", { headers: { vary: "*" } })), /TypeError.*Vary/);
    await rejects(cache.put(key, "text"), /TypeError.*Response/);
    await rejects(cache.match("/relative"), /TypeError/);
    await cache.put(key, new Response(stream("secret"), { headers: { "cache-control": "private" } }));
    equal(await cache.match(key), undefined);

    await named.put(key, new Response("x".repeat(200_000), { headers: { "content-encoding": "br" } }));
    equal((await (await named.match(key)).text()).length, 200_000);
    await named.put(key, Response.redirect(O, 301));
    equal((await named.match(key)).headers.get("location"), `${O}/`);
  },
};

// relay passes a request on: through the peer for /peer, and through a transform each way for /piped.
async function relay(request, env, path) {
  if (path.startsWith("/peer")) return env.PEER.fetch(`${O}/relay${path.slice(5)}`, request);
  if (path === "/echo") return new Response(request.body.pipeThrough(copying()));
  if (!path.startsWith("/piped")) return fetch(O + path, request);
  const answer = await fetch(O + path.slice(6), { method: request.method, body: request.body?.pipeThrough(copying()) });
  return new Response(answer.body.pipeThrough(copying()), answer);
}

// spend fetches until it is refused, and says how many fetches that took.
async function spend(count) {
  for (; ; count++) {
    const error = await fetch("ftp://origin.test/").catch((error) => error);
    if (!/only http/.test(error.message)) return new Response(`${count} ${error.message}`);
  }
}

const onward = (promise) => promise.then(async (r) => `>${await r.text()}`, (error) => error.message).then((text) => new Response(text));

export default {
  async fetch(request, env) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname.startsWith("/relay/")) return relay(request, env, pathname.slice(6));
    switch (pathname) {
      case "/own":
        return fetch(request);
      case "/again":
        return onward(fetch(`${O}/again`));
      case "/deeper":
        return onward(env.PEER.fetch(request));
      case "/spend":
        return spend(Number(searchParams.get("after")));
      case "/spend/peer":
        return env.PEER.fetch(`${O}/spend?after=1`);
      case "/abandon":
        fetch(`${O}/hang`);
        await fetch(`${O}/trickle`);
        (await fetch(`${O}/trickle`)).text();
        await hanging(3);
        return new Response("left");
      case "/cached":
        await caches.default.put(request, await fetch(`${O}/gzip`));
        return caches.default.match(request);
      case "/lookup":
        return new Response(String(await caches.default.match(`${O}/entry`)));
      case "/encode":
        return new Response("mine", { headers: { "content-encoding": searchParams.get("as") }, encodeBody: searchParams.has("manual") ? "manual" : "automatic" });
      case "/describe":
        return Response.json([request.method, request.url, request.headers.get("content-length"), await request.text(), request.cf], { statusText: "Described" });
      case "/throw":
        throw new Error("on purpose");
    }
    const failures = [];
    for (const [name, check] of Object.entries(checks)) {
      await check(env).catch((error) => failures.push(`${name}: ${error.message}\n${error.stack}`));
    }
    return new Response(failures.join("\n") || "all passed");
  },
};
