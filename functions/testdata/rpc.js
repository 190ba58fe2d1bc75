// One module is both ends: env.PEER and env.NAMED lead to another copy of it.
import { DurableObject, exports, RpcStub, RpcTarget, ServiceStub, WorkerEntrypoint } from "cloudflare:workers";
import { EmailMessage } from "cloudflare:email";
import { all, bytes, checking, sleep } from "./cases.js";

const message = async (fn) => { try { await fn(); } catch (e) { return e.message; } };
const until = async (fn) => { while (!(await fn())) await sleep(2); return true; };
const text = (stream) => new Response(stream).text();
const streamOf = (...chunks) => ReadableStream.from(chunks.map((chunk) => new TextEncoder().encode(chunk)));

class Counter extends RpcTarget {
  secret = "field";
  #n = 0;
  #onDispose;
  constructor(onDispose) { super(); this.#onDispose = onDispose; }
  add(n = 1) { return (this.#n += n.length ?? n); }
  get value() { return this.#n; }
  get nested() { return { twice: (n) => 2 * n, list: [1, 2] }; }
  [Symbol.dispose]() { this.#onDispose?.(); }
}

// Every case runs against an entrypoint and against an object.
const withMethods = (Base) => class extends Base {
  echo(...values) { return values; }
  get answer() { return Promise.resolve(42); }
  fail(value) { throw value ?? Object.assign(new RangeError("too far", { cause: 1 }), { code: "E_FAR" }); }
  failOddly() { throw Object.assign(new Error("odd"), { held: new WeakMap() }); }
  unsendable() { return new (class Secret {})(); }
  counter(onDispose) { const kept = onDispose?.dup(); return new Counter(kept && (() => { kept().then(() => kept[Symbol.dispose]()); })); }
  bundle(onDispose) { const kept = onDispose.dup(); return { a: new Counter(), n: 1, [Symbol.dispose]() { kept().then(() => kept[Symbol.dispose]()); } }; }
  adder(n) { return (m) => n + m; }
  async each(items, callback) { const out = []; for (const item of items) out.push(await callback(item)); return out; }
  async use(counter) { await counter.add(5); return counter.value; }
  relay() { return this.env.NAMED.counter(); }
  room(name) { return this.env.ROOM.getByName(name); }
  visit(room) { return room.echo("visited"); }
  upper(stream) { return stream.pipeThrough(new TransformStream({ transform: (chunk, c) => c.enqueue(chunk.map((b) => b & ~32)) })); }
  broken() { return new ReadableStream({ pull(c) { c.error(new Error("snapped")); } }); }
  async fill(writable, close) { const w = writable.getWriter(); await w.write(bytes(1, 2, 3).subarray(1)); await w.write(bytes(4)); if (close) await w.close(); }
  async reply(request) { return new Response(`${request.method} ${request.url} ${await request.text()}`, { status: 201, headers: request.headers }); }
  words() { return streamOf("a").pipeThrough(new TransformStream({ transform: (_, c) => c.enqueue("é") })); }
  async viaExports(props) { return [await this.ctx.exports.Named({ props }).props(), await this.ctx.exports.Unbound.getByName("a").note(1) > 0]; }
  fetch(request) { return request.method === "DELETE" ? this.fail() : new Response(this.ctx.props.name ?? this.constructor.name); }
};

export class Named extends withMethods(WorkerEntrypoint) {
  deeper(n) { return this.env.NAMED.deeper(n + 1); }
  props() { return this.ctx.props; }
  hang() { return new Promise(() => {}); }
  spin() { for (;;); }
  later() { this.ctx.waitUntil(sleep(5).then(() => console.log("worked later"))); }
}

export class Room extends withMethods(DurableObject) {
  log = [];
  note(value) { return this.log.push(value.length ?? value); }
  notes() { return this.log; }
  subscribe(callback) { this.listener = callback.dup(); }
  publish(value) { return this.listener(value); }
  async churn(n, keep) {
    for (let i = 0; i < n; i++) {
      const counters = await this.env.ROOM.getByName("maker").counters(500);
      if (keep) this.log.push(counters);
    }
  }
  counters(n) { return Array.from({ length: n }, () => new Counter()); }
  context() {
    const { storage } = this.ctx, seen = [Object.keys(this.ctx), (this.ctx.storage = "replaced", this.ctx.storage)];
    this.ctx.storage = storage;
    return seen;
  }
  guarded() { return this.ctx.blockConcurrencyWhile(() => this.env.NAMED.each([1], (n) => n + 1)); }
}

export class Unbound extends Room {}
export class Dynamic extends WorkerEntrypoint {
  constructor(ctx, env) { return new Proxy(super(ctx, env), { get: (target, key) => target[key] ?? (String(key).startsWith("say") ? () => key : undefined) }); }
}
export const notAnEntrypoint = 1;
export class Old { hello() {} }
export const plain = { fetch: () => new Response("plain"), greet: (name, env, ctx) => [name, typeof env.PEER, typeof ctx.waitUntil] };

const shared = (to) => ({
  values: [async () => {
    const cycle = { list: [1, , 3] }, buffer = bytes(1, 2, 3, 4).buffer;
    cycle.self = cycle;
    const [c, a, b, ...rest] = await to().echo(cycle, new Uint8Array(buffer, 1, 2), new DataView(buffer), new Map([[1n, new Set([[-0]])]]), /a/gi, new Date(5), "é\ud800", NaN, undefined);
    return [c.self === c, 1 in c.list, [...a], a.buffer === b.buffer, Object.is([...rest[0].get(1n)][0][0], -0), String(rest[1]), +rest[2], rest[3], String(rest[4]), rest.length];
  }, [true, false, [2, 3], true, true, "/a/gi", 5, "é\ud800", "NaN", 6]],
  "long values": [async () => (await to().echo("x".repeat(3 << 20)))[0].length, 3 << 20],
  "too long": [() => all(() => to().echo(new Uint8Array(33 << 20)), () => to().echo(Array.from({ length: 1025 }, () => () => {}))), ["RangeError", "RangeError"]],
  "what cannot travel": [() => all(() => to().echo(Symbol()), () => to().echo(new (class Foo {})()), () => to().echo(Promise.resolve()), () => to().unsendable()), Array(4).fill("DataCloneError")],
  properties: [async () => [await to().answer, await to().counter().nested.list], [42, [1, 2]]],
  "what is hidden": [() => all(...["env", "ctx", "log", "missing", "alarm", "dup"].map((name) => () => to()[name]), () => to().env.PEER.fetch("http://a/"),
    () => to().counter().secret, () => to().answer(), () => to().echo.call(null)), Array(10).fill("TypeError")],
  errors: [async () => {
    const e = await to().fail().catch((e) => e);
    return [e instanceof RangeError, e.message, e.code, e.cause, e.remote, await message(() => to().fail("text")), await message(() => to().failOddly()), await message(() => to().fail().a.b())];
  }, [true, "too far", "E_FAR", 1, true, "text", "Error: odd", "too far"]],
  targets: [async () => {
    using counter = await to().counter();
    return [counter instanceof RpcStub, await counter.add(), await counter.add(2), await counter.value, await counter.nested.twice(4), await (await to().adder(1))(2)];
  }, [true, 1, 3, 3, 8, 3]],
  callbacks: [async () => [await to().each([1, 2], async (n) => n * 2), await to().use(new Counter())], [[2, 4], 5]],
  "pipelining in order": [async () => {
    const counter = to().counter(), sums = [counter.add(1), counter.add("x".repeat(1 << 20)), counter.add(2)];
    sums.push((await counter).add(3));
    return (await Promise.all(sums)).map((n) => n & 0xff);
  }, [1, 1, 3, 6]],
  disposal: [async () => {
    let disposed = 0;
    const counter = await to().counter(() => { disposed++; }), twin = counter.dup();
    counter[Symbol.dispose]();
    const seen = [await message(() => counter.add()), await twin.add(), disposed];
    twin[Symbol.dispose]();
    await until(() => disposed === 1);
    const bundle = await to().bundle(() => { disposed++; });
    bundle[Symbol.dispose]();
    await to().use(new Counter(() => disposed++));
    return [...seen, await message(() => bundle.a.add()), await until(() => disposed === 3)];
  }, ["RPC stub used after being disposed.", 1, 0, "RPC stub used after being disposed.", true]],
  "stubs passed on": [async () => {
    const counter = await to().relay(), room = await to().room("passed");
    return [await to().use(counter), await counter.add(), await room.echo(1), await (await room.fetch("http://a/")).text(), await to().visit(room), await to().visit(to())];
  }, [5, 6, [1], "Room", ["visited"], ["visited"]]],
  "readable streams": [async () => [await text(await to().upper(streamOf("ab", "c"))), (await message(async () => text(await to().broken()))).includes("snapped"),
    (await Promise.all((await to().echo(...Array.from({ length: 40 }, () => new Response("x".repeat(60_000))))).map((r) => r.text()))).join("").length], ["ABC", true, 2_400_000]],
  "writable streams": [async () => {
    const seen = [], sink = () => new WritableStream({ write: (chunk) => { seen.push(...chunk); }, close: () => { seen.push("closed"); } });
    await to().fill(sink(), true);
    return [seen, await message(() => to().fill(new WritableStream({ write() { throw new Error("full"); } })))];
  }, [[2, 3, 4, "closed"], "full"]],
  blobs: [async () => {
    const [blob, empty] = await to().echo(new Blob(["é"], { type: "a/b" }), new Blob());
    return [blob instanceof Blob, blob.type, await blob.text(), empty.size];
  }, [true, "a/b", "é", 0]],
  "a stream of strings": [async () => text(await to().words()), "é"],
  proxies: [async () => {
    const emulated = new Proxy({}, { getPrototypeOf: () => RpcTarget.prototype, get: (_, key) => ({ add: () => {}, value: 7 })[key] });
    return [await to().use(new Proxy({ add() {}, value: 3 }, {})), await to().use(emulated), await to().use(new Proxy(new Counter(), { get: (c, key) => c[key]?.bind?.(c) ?? c[key] }))];
  }, [3, 7, 5]],
  "its own exports": [() => to().viaExports({ a: 1 }), [{ a: 1 }, true]],
  "a ServiceStub": [async () => [to() instanceof ServiceStub, await to().counter() instanceof ServiceStub, {} instanceof ServiceStub], [true, false, false]],
  messages: [async () => {
    const r = await to().reply(new Request("http://a/b", { method: "PUT", body: "hi", headers: { "x-a": "1" } }));
    return [r.status, r.headers.get("x-a"), await r.text(), [...(await to().echo(new Headers({ a: "b" })))[0]]];
  }, [201, "1", "PUT http://a/b hi", [["a", "b"]]]],
});

const cases = (env) => ({
  ...Object.fromEntries(Object.entries({ service: () => env.NAMED, object: () => env.ROOM.getByName("shared") })
    .flatMap(([kind, to]) => Object.entries(shared(to)).map(([name, c]) => [`${kind}: ${name}`, c]))),
  entrypoints: [async () => [await env.PEER.hello(), await (await env.NAMED.fetch("http://a/")).text(), await env.PLAIN.greet("ann"), await all(() => env.PLAIN.greet())],
    ["default", "Named", ["ann", "object", "function"], ["TypeError"]]],
  exports: [async () => [Object.keys(exports).sort(), await exports.Named.props(), +(await exports.Named({ props: { at: new Date(5) } }).props()).at,
    await (await exports.Named({ props: { name: "given" } }).fetch("http://a/")).text(), await exports.default.hello(), await exports.Dynamic.sayHi(),
    exports.Room.idFromName("a").equals(env.ROOM.idFromName("a")),
    await all(...[5, { f() {} }, { long: "x".repeat(64 << 10) }].map((props) => () => exports.Named({ props })), () => exports.Dynamic.env, () => exports.Dynamic.other())],
  [["Dynamic", "Named", "Old", "Room", "Unbound", "default", "plain"], {}, 5, "given", "default", "sayHi", true, ["TypeError", "DataCloneError", "RangeError", "TypeError", "TypeError"]]],
  "a binding's props": [async () => [await env.PROPS.props(), await (await env.PROPS.fetch("http://a/")).text(), await env.NAMED.props()], [{ name: "bound" }, "bound", {}]],
  "what an object's fetch throws": [async () => {
    const e = await env.ROOM.getByName("shared").fetch("http://a/", { method: "DELETE" }).catch((e) => e);
    return [e instanceof RangeError, e.message, e.code, e.cause, e.remote];
  }, [true, "too far", "E_FAR", 1, true]],
  "an object's context": [() => env.ROOM.getByName("shared").context(), [["id", "storage", "props", "exports"], "replaced"]],
  "email fails only in use": [async () => (await message(() => new EmailMessage())).includes("not supported"), true],
  "wrong targets": [async () => (await Promise.all([() => env.NAMELESS.a(), () => env.GONE.a(), () => env.OLD.getByName("a").hello(), () => env.NAMED.deeper(0)].map(message)))
    .map((m) => m.match(/no entrypoint named|service gone|extends DurableObject|depth limit/)?.[0] ?? m), ["no entrypoint named", "service gone", "extends DurableObject", "depth limit"]],
  "a long call keeps its place": [async () => {
    const room = env.ROOM.getByName("order");
    await Promise.all([room.note(1), room.note("x".repeat(1 << 20)), ...Array.from({ length: 100 }, (_, i) => room.note(i))]);
    return (await room.notes()).join();
  }, [1, 1 << 20, ...Array(100).keys()].join()],
  "a callback that is kept": [async () => { const room = env.ROOM.getByName("news"); await room.subscribe((n) => n + 1); return room.publish(1); }, 2],
  "a callback in a critical section": [() => env.ROOM.getByName("guarded").guarded(), [2]],
  "a stub of one's own": [async () => { const stub = new RpcStub(new Counter()); return [await stub.add(2), await env.NAMED.use(stub), await all(() => stub.secret)]; }, [2, 7, ["TypeError"]]],
});

const routes = {
  "/checks": (request, env) => checking(cases(env)).fetch(request),
  "/upper": async (request, env) => new Response(await env.NAMED.upper(request.body)),
  "/ignore": async (request, env) => new Response(String(await env.ROOM.getByName("ignoring").note(request.body))),
  "/subscribe": async (_, env) => new Response(await env.ROOM.getByName("late").subscribe(() => "still here")),
  "/publish": async (_, env) => new Response(await env.ROOM.getByName("late").publish().catch((e) => e.message)),
  "/forget": async (_, env) => { await env.NAMED.counter().add(); return new Response("forgot"); },
  "/churn": async (_, env) => new Response(await message(() => env.ROOM.getByName("forgetful").churn(30))),
  "/hoard": async (_, env) => new Response(await message(() => env.ROOM.getByName("hoarder").churn(30, true))),
  "/later": async (_, env) => new Response(await env.NAMED.later()),
  "/hang": async (_, env) => new Response(await message(() => env.NAMED.hang())),
  "/spin": async (_, env) => new Response(await message(() => env.NAMED.spin())),
};

export default class extends WorkerEntrypoint {
  hello() { return "default"; }
  fetch(request) { return routes[new URL(request.url).pathname](request, this.env); }
}
