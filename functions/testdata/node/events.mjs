import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import EventEmitter, { errorMonitor, on, once } from "node:events";
import process from "node:process";
import { Writable } from "node:stream";
import timers from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";
import { inherits, promisify } from "node:util";

// logged runs a case with a new emitter, and gives what it noted.
const logged = (run, options) => async () => {
  const log = [];
  await run(new EventEmitter(options), (...items) => void log.push(items));
  return log;
};

export const emitters = [
  logged((e, note) => { e.on("x", () => note(1)).prependListener("x", () => note(2)).prependOnceListener("x", note); note(e.emit("x", "a"), e.emit("x"), e.emit("y")); }),
  logged((e, note) => { const second = () => note(2); e.on("x", () => e.off("x", second).on("x", note)).on("x", second).emit("x"); note(e.listenerCount("x")); }),
  logged((e, note) => { e.once("x", note).on("x", note); note(e.listeners("x")[0] === note, e.rawListeners("x")[0].listener === note, e.listenerCount("x", note)); e.off("x", note).off("x", note); note(e.eventNames()); }),
  logged((e, note) => { e.on("removeListener", (name) => note("-", name)).on("newListener", (name) => note("+", name)).once("x", note).on("__proto__", note).removeAllListeners(); note(e.eventNames()); }),
  logged((e, note) => { e.once("x", function () { note(this === e); e.emit("x"); }).emit("x"); note(e.getMaxListeners(), e.setMaxListeners(0).getMaxListeners()); }),
  logged((e) => e.emit("error", new RangeError())),
  logged((e) => e.emit("error", "text")),
  logged((e) => e.on("x")),
  () => [EventEmitter, AsyncLocalStorage, Writable].map((Class) => Class.name),
  logged((e) => e.setMaxListeners(-1)),
  logged((e, note) => e.on(errorMonitor, () => note(1)).on("error", () => note(2)).emit("error")),
  logged(async (e, note) => { e.on("x", async () => { throw 7; }).emit("x"); note(await once(e, "error")); }, { captureRejections: true }),
  logged((_, note) => { function Old() { EventEmitter.call(this); } inherits(Old, EventEmitter); new Old().on("x", note).emit("x", 1); note(new Old().emit("x")); }),
  logged((_, note) => Object.assign({}, EventEmitter.prototype).on("x", note).emit("x", EventEmitter.EventEmitter === EventEmitter)),
  logged(async (e, note) => { queueMicrotask(() => e.emit("x", 1, 2)); note(await once(e, "x"), e.eventNames()); }),
  logged((e) => { queueMicrotask(() => e.emit("error", new RangeError())); return once(e, "x"); }),
  logged((e) => { const c = new AbortController(); queueMicrotask(() => c.abort()); return once(e, "x", { signal: c.signal }); }),
  logged(async (_, note) => { const target = new EventTarget(), heard = once(target, "x"); target.dispatchEvent(new Event("x")); note((await heard)[0].type); }),
  logged(async (e, note) => { const all = on(e, "x", { close: ["end"] }); e.emit("x", 1); setTimeout(() => (e.emit("x", 2), e.emit("end"))); for await (const args of all) note(args); note(e.eventNames()); }),
  logged(async (e, note) => { const all = on(e, "x"); e.emit("x", 1); e.emit("error", 5); note(await all.next(), await all.next().catch(String), (await all.next()).done); }),
];

const a = new AsyncLocalStorage(), b = new AsyncLocalStorage();
const stores = () => [a.getStore(), b.getStore()];

export const contexts = [
  () => [a.run(1, () => [b.run(2, stores), a.run(3, stores), a.exit(stores), stores()]), stores(), a.run(1, Math.max, 4, 5)],
  () => { try { a.run(1, () => { throw 0; }); } catch { return stores(); } },
  () => Promise.all([setTimeout, queueMicrotask, process.nextTick, timers.setImmediate].map((later, i) => a.run(i, () => new Promise((resolve) => later(() => resolve(stores())))))),
  () => a.run(1, () => new Promise((resolve) => { const seen = [], id = setInterval(() => seen.push(a.getStore()) === 2 && (clearInterval(id), resolve(seen))); })),
  () => { const shared = sleep(1); return Promise.all([a.run(1, () => shared.then(stores)), a.run(2, async () => (await shared, stores())), shared.then(stores)]); },
  () => a.run(1, async () => { await Promise.reject().catch(() => {}); await new Response("x").text(); await crypto.subtle.digest("SHA-1", new Uint8Array()); return stores(); }),
  () => a.run(1, async () => { const seen = []; for await (const s of (async function* () { await sleep(1); yield stores(); })()) seen.push(s, stores()); return seen; }),
  () => { const [bound, snapshot, resource] = a.run(1, () => [AsyncLocalStorage.bind(stores), AsyncLocalStorage.snapshot(), new AsyncResource("r")]); return a.run(2, () => [bound(), snapshot(stores), resource.runInAsyncScope(stores), resource.bind(stores)(), stores()]); },
];

export const scheduling = [
  logged(async (_, note) => { timers.clearImmediate(timers.setImmediate(note, "no")); clearTimeout(timers.setTimeout(note, 0, "no").unref()); timers.setImmediate(note, "yes"); await sleep(5); }),
  async () => [await sleep(1, "a"), await promisify(setTimeout)(1, "b"), await promisify(timers.setImmediate)("c")],
  () => sleep(1000, 0, { signal: AbortSignal.timeout(1) }),
  logged((_, note) => { process.env.SET_HERE = 1; note(process.env.SET_HERE, delete process.env.SET_HERE, "SET_HERE" in process.env, `${process}`); process.once("x", note).emit("x", 1); }),
  logged(async (_, note) => {
    const w = new Writable({ highWaterMark: 3, write: (chunk, encoding, done) => (note(`${chunk}`, encoding), setTimeout(done)), final: (done) => (note("final"), done()) });
    note(w.write("ab"), w.write("cd"), w.writableLength);
    await once(w, "drain");
    await once(w.on("finish", () => note("finish")).end("e"), "close");
    note(w.writableFinished, w.writable);
  }),
  () => { const w = new Writable({ write: (_, __, done) => done(new RangeError()) }); w.write("a"); return once(w, "finish"); },
  () => { const w = new Writable({ write() {} }); w.end("a").write("b"); return once(w, "finish"); },
];
