import { all, attempt, bytes, checking, sleep } from "./cases.js";

const T = "TypeError", R = "RangeError";
const of = (...chunks) => ReadableStream.from(chunks);
const text = (stream) => new Response(stream).text();
const broken = () => new ReadableStream({ pull() { throw new RangeError(); } });
const show = ({ value, done }) => [value && [...value], done];

async function drain(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return chunks;
}

// recorder is a sink that notes what it is asked to do.
const recorder = (log) => new WritableStream({
  write: (chunk) => sleep(0).then(() => log.push(chunk)), close: () => log.push("close"), abort: (e) => log.push("abort " + e.name),
});

function byteStream(options) {
  let controller;
  const stream = new ReadableStream({ type: "bytes", start(c) { controller = c; }, ...options });
  return [stream, controller];
}

export default checking({
  "a reader holds the lock": [async () => {
    const stream = new ReadableStream(), reader = stream.getReader(), waiting = reader.read();
    const refusals = await all(() => stream.getReader(), () => stream.cancel(), () => stream.tee(), () => new Response(stream));
    reader.releaseLock();
    return [refusals, await all(() => waiting, () => reader.closed, () => reader.read()), stream.locked];
  }, [[T, T, T, T], [T, T, T], false]],
  "a source is pulled up to the high-water mark": [async () => {
    let pulls = 0, room;
    const stream = new ReadableStream({ pull(c) { c.enqueue(bytes(++pulls, 0)); room = c.desiredSize; } }, new ByteLengthQueuingStrategy({ highWaterMark: 5 }));
    await sleep(0);
    const before = [pulls, room];
    await stream.getReader().read();
    await sleep(0);
    return [before, pulls];
  }, [[3, -1], 4]],
  "bad arguments are refused": [() => all(
    () => new ReadableStream({ type: "x" }), () => new ReadableStream({ pull: 1 }), () => new ReadableStream({}, { highWaterMark: -1 }),
    () => new ReadableStream({ start: (c) => c.enqueue(1) }, { size: () => NaN }), () => of().getReader({ mode: "byob" }),
    () => new ReadableStream({ start(c) { c.close(); c.enqueue(1); } }), () => of().pipeTo({}), () => ReadableStream.from(1),
    () => new FixedLengthStream(-1), () => new CompressionStream("zip"), () => new CountQueuingStrategy({}),
  ), [T, T, R, R, T, T, T, T, T, T, T]],
  "leaving a loop cancels, unless asked not to": [async () => {
    const log = [];
    async function* count() { try { for (let i = 0; ; i++) yield i; } finally { log.push("finally"); } }
    const stream = ReadableStream.from(count());
    for await (const n of stream.values({ preventCancel: true })) { log.push(n); break; }
    for await (const n of stream) { log.push(n); break; }
    return [log, stream.locked, await drain(of(Promise.resolve(1), 2))];
  }, [[0, 1, "finally"], false, [1, 2]]],
  "tee shares chunks, errors and the decision to cancel": [async () => {
    let reasons;
    const [a, b] = new ReadableStream({ cancel(r) { reasons = r; } }).tee();
    await Promise.all([a.cancel("a"), b.cancel("b")]);
    const [c, d] = new Response("hi").body.tee();
    (await c.getReader({ mode: "byob" }).read(new Uint8Array(4))).value.fill(0);
    return [reasons, await Promise.all(of(1, 2).tee().map(drain)), await all(...broken().tee().map((s) => () => drain(s))), await text(d)];
  }, [["a", "b"], [[1, 2], [1, 2]], [R, R], "hi"]],

  "a byte source writes into the reader's buffer": [async () => {
    let n = 0;
    const [stream] = byteStream({ autoAllocateChunkSize: 8, pull(c) {
      if (n === 6) { c.close(); c.byobRequest.respond(0); return; }
      c.byobRequest.view[0] = ++n;
      c.byobRequest.respond(1);
    } });
    const plain = stream.getReader(), first = show(await plain.read());
    plain.releaseLock();
    const reader = stream.getReader({ mode: "byob" }), lent = new Uint8Array(9);
    return [first, show(await reader.read(lent, { min: 3 })), lent.byteLength, show(await reader.read(new Uint16Array(4))), show(await reader.read(bytes(0)))];
  }, [[[1], false], [[2, 3, 4], false], 0, [[0x605], false], [[], true]]],
  "bytes outlive a released reader": [async () => {
    const [stream, c] = byteStream(), first = stream.getReader({ mode: "byob" }), lost = attempt(() => first.read(new Uint32Array(1)));
    c.enqueue(bytes(1, 2));
    first.releaseLock();
    const read = stream.getReader({ mode: "byob" }).read(new Uint8Array(8));
    c.byobRequest.respondWithNewView(c.byobRequest.view.fill(3).subarray(0, 1));
    return [await lost, show(await read)];
  }, [T, [[1, 2, 3], false]]],
  "byte streams check what they are given": [async () => {
    const [stream, c] = byteStream(), reader = stream.getReader({ mode: "byob" }), read = attempt(() => reader.read(new Uint16Array(1)));
    const liar = Object.defineProperty(bytes(1), "byteLength", { value: 99 });
    return [await all(() => c.enqueue("x"), () => c.enqueue(bytes()), () => c.enqueue(liar), () => c.byobRequest.respond(3), () => c.byobRequest.respond(0),
      () => reader.read(bytes(1), { min: 2 }), () => { c.enqueue(bytes(1)); c.close(); }), await read];
  }, [[T, T, T, R, T, R, T], T]],
  "readAtLeast gives the last bytes before it says done": [async () => {
    const reader = new Response("abcde").body.getReader({ mode: "byob" }), read = async () => show(await reader.readAtLeast(3, new Uint8Array(3)));
    return [await read(), await read(), await read()];
  }, [[[97, 98, 99], false], [[100, 101], false], [[], true]]],

  "a writer feels backpressure": [async () => {
    const log = [], writer = recorder(log).getWriter();
    writer.write(1), writer.write(2);
    log.push(writer.desiredSize);
    await writer.ready.then(() => log.push("ready"));
    await writer.close();
    return [log, writer.desiredSize, await all(() => writer.write(3), () => writer.close())];
  }, [[-1, 1, 2, "ready", "close"], 0, [T, T]]],
  "abort waits for the write in flight": [async () => {
    const log = [], writer = new WritableStream({
      async write(chunk, c) { await sleep(1); log.push(chunk, c.signal.aborted); }, abort: (e) => log.push(e.name),
    }).getWriter();
    await sleep(0);
    return [await all(() => writer.write(1), () => writer.write(2), () => writer.abort(new RangeError()), () => writer.closed), log, writer.desiredSize];
  }, [[null, R, null, R], [1, true, R], null]],
  "a sink's failure reaches every promise": [() => {
    const writer = new WritableStream({ write() { throw new RangeError(); } }).getWriter();
    return all(() => writer.write(1), () => writer.write(2), () => writer.close(), () => writer.closed);
  }, [R, R, R, R]],

  "a pipe passes on the end, or is told not to": [async () => {
    const log = [], sink = recorder(log);
    await of(1, 2).pipeTo(sink, { preventClose: true });
    log.push(await attempt(() => broken().pipeTo(sink, { preventAbort: true })));
    await of(3).pipeTo(sink);
    log.push(await attempt(() => broken().pipeTo(recorder(log))), await attempt(() => new ReadableStream().pipeTo(sink)));
    return log;
  }, [1, 2, R, 3, "close", "abort " + R, R, T]],
  "a pipe cancels its source for a failed sink or a signal": [async () => {
    const log = [], source = () => new ReadableStream({ pull: (c) => c.enqueue("x"), cancel: (e) => log.push("cancel " + e.name) });
    log.push(await attempt(() => source().pipeTo(new WritableStream({ write() { throw new RangeError(); } }))));
    const controller = new AbortController();
    log.push(await attempt(() => source().pipeTo(new WritableStream({ write: () => controller.abort() }), { signal: controller.signal })));
    return log;
  }, ["cancel " + R, R, "cancel AbortError", "AbortError"]],
  "backpressure crosses a transform": [async () => {
    let pulls = 0;
    const reader = new ReadableStream({ pull: (c) => c.enqueue(++pulls) }).pipeThrough(new TransformStream()).getReader();
    await reader.read();
    await sleep(1);
    return pulls;
  }, 3],
  "a transformer starts, flushes, terminates, fails and hears of a cancel": [async () => {
    const through = (transformer) => of("a", "b").pipeThrough(new TransformStream(transformer));
    let heard;
    await through({ cancel(reason) { heard = reason; } }).cancel("enough");
    return [heard, await all(
      () => drain(through({ start: (c) => c.enqueue("<"), transform: async (s, c) => c.enqueue(s + s), flush: (c) => c.enqueue(">") })),
      () => drain(through({ transform(s, c) { c.enqueue(s); c.terminate(); } })), () => drain(through({ transform() {} })),
      () => drain(through({ transform() { throw new RangeError(); } })), () => drain(through({ flush: (c) => c.error(new RangeError()) })))];
  }, ["enough", [["<", "aa", "bb", ">"], ["a"], [], R, R]]],
  "a fixed length is enforced": [() => {
    const through = (length, stream) => () => text(stream.pipeThrough(new FixedLengthStream(length)));
    return all(through(3, of("ab", "", bytes(99))), through(2n, of("abc")), through(4, of("abc")), through(4, new Response("abc").body), through(0, of()),
      () => text(of(1).pipeThrough(new IdentityTransformStream())), () => new FixedLengthStream(1) instanceof TransformStream);
  }, ["abc", T, T, T, "", T, true]],
  "text survives being split anywhere": [async () => {
    const encoded = await new Response(of(..."\ufeffa😀é\ud83d".split("")).pipeThrough(new TextEncoderStream())).bytes();
    return [await drain(of(...[...encoded].map((b) => bytes(b))).pipeThrough(new TextDecoderStream())),
      await attempt(() => drain(of(bytes(0xe2)).pipeThrough(new TextDecoderStream("utf-8", { fatal: true }))))];
  }, [["a", "😀", "é", "\ufffd"], T]],
  "compression round-trips, and damage is an error": [() => Promise.all(["gzip", "deflate", "deflate-raw"].map(async (format) => {
    const plain = "ledge ".repeat(20_000), packer = new CompressionStream(format), writer = packer.writable.getWriter();
    await writer.write(plain);
    await writer.close();
    const packed = await new Response(packer.readable).bytes(), unpack = (...chunks) => text(of(...chunks).pipeThrough(new DecompressionStream(format)));
    return all(async () => await unpack(...[...packed].map((b) => bytes(b))) === plain, () => unpack(packed.subarray(0, -1)), () => unpack(packed, bytes(1)), () => unpack());
  })), Array(3).fill([true, T, T, T])],

  "a stream is a body": [async () => {
    const original = new Response(of(bytes(97), bytes(), bytes(98))), twin = original.clone(), peeked = new Response("x"), spent = new Response("x");
    const reader = peeked.body.getReader(), locked = [peeked.bodyUsed, await attempt(() => peeked.text())];
    await reader.read();
    await spent.text();
    return [await original.text(), await twin.text(), locked, peeked.bodyUsed, spent.body.locked, await all(() => text(of("text")), () => text(broken()))];
  }, ["ab", "ab", [false, T], true, true, [T, R]]],
});
