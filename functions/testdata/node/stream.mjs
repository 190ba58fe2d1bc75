import { Buffer } from "node:buffer";
import { once } from "node:events";
import stream, { Duplex, PassThrough, Readable, Transform, Writable } from "node:stream";
import { buffer, json, text } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import { inherits, promisify } from "node:util";

const rest = () => new Promise((resolve) => setTimeout(resolve, 1));

// logged runs a case, and gives what it noted. watch notes a stream's events.
const logged = (run) => async () => {
  const log = [], note = (...items) => void log.push(items.join(" "));
  const watch = (s, names = "end finish error close") => (names.split(" ").forEach((name) => s.on(name, (value) => note(name, value?.code ?? value ?? ""))), s);
  await run(note, watch);
  await rest();
  return log;
};
const source = (...chunks) => new Readable({ read() { this.push(chunks.shift() ?? null); } });
const idle = (options) => new Readable({ read() {}, ...options });
const upper = (options) => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()), ...options });
const sink = (note, options) => new Writable({ write: (chunk, _, done) => (note(chunk), queueMicrotask(done)), ...options });

export const readables = [
  logged((_, watch) => watch(source("a", "b"), "data end close")),
  logged((_, watch) => watch(source(), "readable end close").read()),
  logged((note, watch) => { const r = watch(source("abc", "de")); r.on("readable", () => { for (let c; (c = r.read(2)) !== null;) note(c); }); }),
  logged(async (note) => { const r = idle(); r.on("readable", () => note(r.read())); for (const c of ["a", "b", null]) { await rest(); r.push(c); } }),
  () => { const r = idle({ highWaterMark: 3 }); return [r.push("ab"), r.push("c"), r.readableLength, r.read(4), `${r.read(1)}`, r.unshift("xy"), `${r.read()}`, r.readableFlowing]; },
  () => { const r = idle({ encoding: "utf8" }); r.push(Buffer.of(0xc3)); r.push(Buffer.of(0xa9, 0xe2)); r.push(null); return text(r); },
  () => { const r = idle(); r.push("é"); return r.setEncoding("hex").read(); },
  logged((_, watch) => { const r = watch(idle()); r.push(null); r.push("late"); }),
  logged((_, watch) => watch(idle()).push(1)),
  logged((_, watch) => watch(new Readable()).resume()),
  logged(async (note) => { const r = source("a", "b", "c"); r.on("data", (c) => (note(c), r.pause())); await rest(); note(r.isPaused(), r.readableLength); r.resume(); }),
  logged(async (note) => { let reads = 0; new Readable({ objectMode: true, read() { this.push(reads++); } }).read(0); await rest(); note(reads); }),
  logged((note, watch) => watch(new Readable({ construct: (done) => (note("construct"), queueMicrotask(done)), read() { note("read"); this.push(null); } })).resume()),
  logged((note, watch) => { const r = watch(idle({ destroy: (_, done) => done(new RangeError("x")) })).destroy(); note(r.destroyed, r.readable, r.readableAborted); }),
  logged((_, watch) => { const c = new AbortController(); watch(idle({ signal: c.signal })); c.abort(); }),
  async () => { const r = Readable.from([1, 2, 3]); for await (const _ of r) break; return r.destroyed; },
  async () => { const r = idle(); setTimeout(() => r.destroy()); for await (const _ of r); },
  () => Readable.from((async function* () { yield 1; throw new RangeError(); })()).toArray(),
  () => Readable.from([1, 2, 3, 4, 5]).map(async (n) => n * 2).filter((n) => n > 2).drop(1).flatMap((n) => [n, -n]).take(3).toArray(),
  () => Promise.all([["some", (n) => n > 1], ["every", (n) => n > 1], ["find", (n) => n > 1], ["reduce", (a, b) => a + b]].map(([m, fn]) => Readable.from([1, 2, 3])[m](fn))),
  async () => (await Readable.from(Array(200).keys()).toArray()).length,
  async () => [await json(source("[1,", "2]")), `${await buffer(Readable.from("ab"))}`],
];

export const writables = [
  logged((note, watch) => { const w = watch(sink(note, { writev: (all, done) => (note(all.length), done()) })); w.cork(); w.write("a"); w.write("b"); note(w.writableCorked, w.writableLength); w.uncork(); w.end("c", () => note("ended")); }),
  logged((note, watch) => { const w = watch(sink(note, { highWaterMark: 2 }), "drain"); note(w.write("a"), w.write("b"), w.writableNeedDrain); }),
  logged((note, watch) => { const w = watch(new Writable({ write() {} })); w.write("a"); w.destroy(); w.write("b", (e) => note(e.code)); }),
  logged((note, watch) => watch(sink(note, { final: (done) => done(new RangeError("x")) })).end()),
  logged((note, watch) => watch(sink(note, { autoDestroy: false })).end("a")),
  logged((note) => sink(note).setDefaultEncoding("hex").end("6162")),
  () => sink(() => {}).write(null),
  () => sink(() => {}).write(1),
  async () => { let n = 0; const w = new Writable({ write: (_, __, done) => (n++, done()) }); w.cork(); for (let i = 0; i < 4000; i++) w.write("a"); await finished(w.end()); return n; },
];

export const duplexes = [
  () => [Readable, Writable, Duplex, Transform, stream].map((Class) => new PassThrough() instanceof Class).concat(idle() instanceof Writable, Readable() instanceof Readable),
  () => { function Old() { Transform.call(this); } inherits(Old, Transform); Old.prototype._transform = (c, _, done) => done(null, `<${c}>`); return text(new Old().end("a")); },
  () => { class New extends Transform { _transform(c, _, done) { done(null, c); } _flush(done) { done(null, "!"); } } return text(new New().end("a")); },
  logged((_, watch) => { const d = watch(new Duplex({ allowHalfOpen: false, read() {}, write() {} })); d.resume().push(null); }),
  logged(async (note) => { const t = upper({ highWaterMark: 2 }); for (const c of "abcde") t.write(c); await rest(); note(t.readableLength, t.writableLength); note(await text(t.end())); }),
  logged((note, watch) => source("a", "b").pipe(upper()).pipe(watch(sink(note, { highWaterMark: 1 })))),
  logged(async (note) => { const r = idle(), w = sink(note); r.pipe(w); r.push("a"); await rest(); r.unpipe(w).push("b"); note(r.isPaused()); }),
  logged(async (note) => { const r = source("a", "b"); note(await Promise.all([text(r.pipe(upper())), text(r.pipe(new PassThrough({ highWaterMark: 1 })))])); }),
  logged((note) => pipeline(["a", "b"], upper(), async function* (s) { for await (const c of s) for (const b of c) yield `${b}`; }, sink(note))),
  () => pipeline(source("a", "b"), upper(), text),
  logged(async (note) => { const all = [idle(), upper({ transform: (_, __, done) => done(new RangeError()) }), sink(note)]; all[0].push("a"); await pipeline(all).catch((e) => note(e.name, all.map((s) => s.destroyed))); }),
  () => { const c = new AbortController(); setTimeout(() => c.abort()); return pipeline(idle(), sink(() => {}), { signal: c.signal }); },
  logged(async (note) => { const w = sink(note); await pipeline(source("a"), w, { end: false }); note(w.writableEnded); }),
  logged((note) => promisify(stream.pipeline)(source("a"), sink(note))),
  () => finished(idle().destroy()),
  async () => { const r = source().resume(); await once(r, "close"); return finished(r); },
  () => new Response(Readable.toWeb(source("a", "b"))).text(),
  () => text(Readable.fromWeb(new Response("web").body)),
  logged((note) => new Response("web").body.pipeTo(Writable.toWeb(sink(note)))),
  () => text(Duplex.fromWeb(new TransformStream()).end("both")),
];
