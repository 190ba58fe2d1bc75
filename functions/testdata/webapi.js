import { all, attempt, bytes, checking, sleep } from "./cases.js";

const T = "TypeError", URL0 = "https://a.test/";

const cases = {
  "headers combine and sort": [() => {
    const h = new Headers([["B", " 1\t"], ["a", "x"], ["b", "2"], ["Set-Cookie", "p"], ["set-cookie", "q"]]);
    return [[...h], h.get("B"), h.get("c"), h.getSetCookie(), [...h.keys()].length];
  }, [[["a", "x"], ["b", "1, 2"], ["set-cookie", "p"], ["set-cookie", "q"]], "1, 2", null, ["p", "q"], 4]],
  "headers iterate as they were": [() => {
    const h = new Headers({ a: 1, b: 2, c: 3 }), seen = [];
    h.forEach((value, name, self) => { seen.push(name + value); self.delete("b"); });
    return [seen, h.entries().map(([name]) => name).toArray(), Object.fromEntries(new Headers(new Map([["X", 1]])))];
  }, [["a1", "b2", "c3"], ["a", "c"], { x: "1" }]],
  "headers are validated": [() => all(
    () => new Headers({ "a b": 1 }), () => new Headers({ a: "x\r\ny: z" }), () => new Headers([["a"]]), () => new Headers("a"),
    () => new Headers().set("a"), () => new Headers().get(""), () => Headers.prototype.get.call({}, "a"),
  ), [T, T, T, T, T, T, T]],
  "received headers are immutable, and copies are not": [async (request) => {
    const response = await fetch(request);
    return all(
      () => request.headers.set("a", "1"), () => request.clone().headers.delete("a"), () => response.headers.append("a", "1"),
      () => Response.redirect(URL0).headers.delete("location"),
      () => new Request(request).headers.set("a", "1"), () => new Response(null, response).headers.set("a", "1"));
  }, [T, T, T, T, null, null]],
  "request.ledge": [(request) => [request.ledge, new Request(URL0, request).ledge.key, new Request(URL0).ledge],
    [{ bucket: "photos", key: "key", operation: "GetObject", caller: null }, "key", null]],
  "request init": [async () => {
    const first = new Request("HTTPS://A.test:443/x/../y", { method: "post", body: "é" }), second = new Request(first);
    return [second.method, second.url, second.redirect, second.headers.get("content-type"), first.bodyUsed, await second.text()];
  }, ["POST", "https://a.test/y", "follow", "text/plain;charset=UTF-8", true, "é"]],
  "request refusals": [() => all(
    () => new Request("/relative"), () => new Request(URL0, { body: "x" }), () => new Request(URL0, { method: "a b" }),
    () => new Request(URL0, { redirect: "sideways" }), () => new Request(), () => fetch("nonsense"),
  ), [T, T, T, T, T, T]],
  "response statics": [async () => {
    const json = Response.json({ a: 1 }, { status: 201 }), moved = Response.redirect(URL0, 308);
    return [json.status, json.statusText, json.ok, [...json.headers], await json.json(), moved.status, moved.headers.get("location"), moved.body];
  }, [201, "", true, [["content-type", "application/json"]], { a: 1 }, 308, URL0, null]],
  "response refusals": [() => all(
    () => new Response("", { status: 99 }), () => Response.redirect(URL0, 200), () => new Response("x", { status: 204 }),
    () => Response.json(undefined).text(), () => new Response("{").json(), () => new Response("", { status: 204 }).body,
  ), ["RangeError", "RangeError", T, "undefined", "SyntaxError", null]],
  "body kinds": [() => {
    const buffer = bytes(97, 98, 99, 100).buffer, copied = new Response(buffer);
    const kinds = [new Uint16Array(buffer, 2, 1), new DataView(buffer, 1, 2), new URLSearchParams({ a: "b c" }), 12, null,
      bytes(0xef, 0xbb, 0xbf, 0xe2, 0x82, 65), "\ud800", bytes()].map((body) => new Response(body));
    new Uint8Array(buffer).fill(0);
    return Promise.all([copied, ...kinds].map((r) => r.text()));
  }, ["abcd", "cd", "bc", "a=b+c", "12", "", "\ufffdA", "\ufffd", ""]],
  "a body is used once, and clones are independent": [async () => {
    const r = new Response("ab"), twin = r.clone(), before = r.bodyUsed;
    (await r.bytes()).fill(0);
    return [before, r.bodyUsed, await all(() => r.text(), () => r.clone(), () => new Response(r.body)), await twin.text(),
      (await new Response().arrayBuffer()).byteLength, (await new Response("").bytes()).length];
  }, [false, true, [T, T, T], "ab", 0, 0]],
  "blobs and files": [async () => {
    const part = bytes(108, 108), blob = new Blob(["hé", part, new Blob(["o"]), 1], { type: "Text/Plain" });
    part.fill(0);
    (await blob.bytes()).fill(0);
    (await blob.stream().getReader().read()).value.fill(0);
    const file = new File([blob], "a.txt", { lastModified: 7 }), back = await new Response(blob).blob();
    return [blob.size, await blob.slice(-4, -1).text(), blob.slice(5, 2).size, blob.slice(0, 1, "a\nb").type, back.type, await back.text(),
      file instanceof Blob, file.name, file.lastModified, file.size, await all(() => new Blob("text"), () => new File([]))];
  }, [7, "llo", 0, "", "text/plain", "héllo1", true, "a.txt", 7, 7, [T, T]]],
  "a signal aborts a fetch": [(request) => {
    const controller = new AbortController(), late = fetch(new Request(request, { signal: controller.signal }));
    controller.abort(new RangeError());
    return all(() => late, () => fetch(request, { signal: AbortSignal.abort() }), () => request.signal.aborted, () => new Request(URL0, { signal: 1 }));
  }, ["RangeError", "AbortError", false, T]],
  "classes can be extended": [async () => {
    class Teapot extends Response { #kind = "green"; constructor() { super("tea", { status: 418 }); } get kind() { return this.#kind; } }
    const pot = new Teapot();
    return [pot instanceof Teapot, pot instanceof Response, pot instanceof Request, pot.status, pot.kind, await pot.text(),
      pot.headers === pot.headers, pot.body instanceof ReadableStream, String(pot), Response.name, Object.keys(pot), self === globalThis];
  }, [true, true, false, 418, "green", "tea", true, true, "[object Response]", "Response", [], true]],
  "url parts": [() => {
    const u = new URL("../é?q=1#h", "https://u:p@bücher.test:8443/a/b/c");
    return [u, u.origin, u.username, u.hostname, u.port, u.pathname, u.search, u.hash, URL.canParse("x"), URL.parse("x"), new URL("data:,").origin];
  }, ["https://u:p@xn--bcher-kva.test:8443/a/%C3%A9?q=1#h", "https://xn--bcher-kva.test:8443", "u", "xn--bcher-kva.test", "8443",
    "/a/%C3%A9", "?q=1", "#h", false, null, "null"]],
  "url and searchParams stay in step": [() => {
    const u = new URL(URL0 + "?b=1&a=2&b=3"), p = u.searchParams, steps = [];
    p.set("b", "x y~*"); steps.push(u.search);
    p.sort(); p.delete("a", "other"); steps.push(u.search);
    u.search = "z=9"; steps.push(p.get("z"));
    u.href = "http://b.test/?k=v"; u.pathname = "a b"; p.append("k", "w"); steps.push(u.href);
    p.delete("k"); steps.push(`${u}`);
    return steps;
  }, ["?b=x+y%7E*&a=2", "?a=2&b=x+y%7E*", "9", "http://b.test/a%20b?k=v&k=w", "http://b.test/a%20b"]],
  "searchParams parse": [() => [...new URLSearchParams("?a=%zz%4&&b&=c&d=1=2;%2B+%ff%41")],
    [["a", "%zz%4"], ["b", ""], ["", "c"], ["d", "1=2;+ \ufffdA"]]],
  "text encoding": [async () => {
    const d = new TextDecoder(), into = new Uint8Array(5);
    const streamed = [...new TextEncoder().encode("\ufeff€😀\ufeff")].map((b) => d.decode(bytes(b), { stream: true })).join("");
    return [streamed, d.decode(bytes(0xe2)), new TextEncoder().encodeInto("😀é", into),
      await attempt(() => new TextDecoder("utf8", { fatal: true }).decode(bytes(255)))];
  }, ["€😀\ufeff", "\ufffd", { read: 2, written: 4 }, T]],
  "base64": [() => all(() => btoa("\xff\0a"), () => atob(" /wBh\n"), () => atob("YQ"), () => atob("YQ=="), () => atob("YQ="), () => btoa("€")),
    ["/wBh", "\xff\0a", "a", "a", "InvalidCharacterError", "InvalidCharacterError"]],
  "timers and microtasks keep their order": [async () => {
    const order = [];
    setTimeout((a, b) => order.push(a + b), 0, "time", "out");
    clearTimeout(setTimeout(() => order.push("cleared")));
    queueMicrotask(() => { queueMicrotask(() => order.push("third")); new Response("").text(); order.push("first"); });
    Promise.resolve().then(() => order.push("second"));
    await new Promise((done) => { const id = setInterval(() => { if (order.push("tick") == 6) done(clearInterval(id)); }); });
    await sleep(5);
    return order;
  }, ["first", "second", "third", "timeout", "tick", "tick"]],
  "code cannot be made from strings": [async () => [...await all(
    () => (0, eval)("1"), () => new Function("1"), () => (() => {}).constructor("1"), () => (async () => {}).constructor("1"),
    () => (function* () {}).constructor("1"), () => Object.getPrototypeOf((async () => {}).constructor)("1") ?? "inert",
  ), (() => {}) instanceof Function], ["EvalError", "EvalError", "EvalError", "EvalError", "EvalError", "inert", true]],
};

export default checking(cases);
