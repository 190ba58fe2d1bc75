// workerd gives the same, but for a fault of its own: it does not escape a CR in an entry's name.
import { all, attempt, bytes, checking, sleep } from "./cases.js";
import keys from "./crypto/keys.js";

const T = "TypeError", D = "DataCloneError", URL0 = "https://a.test/";
const post = (init) => new Request(URL0, { method: "POST", ...init });
const show = (form) => Promise.all([...form].map(async ([name, v]) => [name, v instanceof File ? [v.name, v.type, await v.text()] : v]));
const parse = (body, type = "multipart/form-data; boundary=x") => new Response(body, { headers: { "content-type": type } }).formData().then(show);
const part = (parameters, content) => `--x\r\nContent-Disposition: form-data; ${parameters}\r\n\r\n${content}\r\n`;
const decode = (label, ...values) => new TextDecoder(label).decode(bytes(...values));

export default checking({
  "a class needs new": [() => all(
    () => Headers(), () => self.Request(URL0), () => EventTarget.call({}), () => DOMException.bind(null)(), () => [URL0].map(URL), () => WebAssembly.Memory({ initial: 0 }),
    () => crypto.DigestStream("MD5"),
    () => new (Blob.bind(null, ["a"]))().size, () => Reflect.construct(URL, [URL0]).href, () => new (new Proxy(URL, {}))(URL0).href,
    () => new (class extends Event {})("a").type, () => WebAssembly.LinkError("a").name,
  ), [T, T, T, T, T, T, T, 1, URL0, URL0, "a", "LinkError"]],
  "a loop may change the headers that it reads": [() => {
    const headers = new Headers({ a: 1, b: 2, c: 3 });
    for (const [name, value] of headers) headers.set("x-" + name, value);
    for (const name of headers.keys()) if (name.length === 1) headers.delete(name);
    return [...headers.keys()];
  }, ["x-a", "x-b", "x-c"]],
  "a caret is escaped in a path": [() => [
    new URL("a^?^#^", URL0).href, Object.assign(new URL(URL0), { pathname: "^" }).pathname, new Request(URL0 + "^").url,
    new URLPattern({ pathname: "/^" }).exec(URL0 + "^").pathname.input,
  ], [URL0 + "a%5E?^#^", "/%5E", URL0 + "%5E", "/%5E"]],
  "data URLs are fetched": [() => all(...["data:,a%20b%#c", "data:Image/PNG;base64,Y%51", "data:;charset=utf-8,é", "data:a"].map((url) => async () => {
    const answer = await fetch(url);
    return [answer.status, answer.headers.get("content-type"), await answer.text()];
  })), [[200, "text/plain;charset=US-ASCII", "a b%"], [200, "image/png", "a"], [200, "text/plain;charset=utf-8", "é"], T]],
  "an ECDSA key's JWK names no algorithm": [async () => {
    const { publicKey } = await crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, true, ["sign", "verify"]);
    return Object.keys(JSON.parse(JSON.stringify(await crypto.subtle.exportKey("jwk", publicKey)))).sort();
  }, ["crv", "ext", "key_ops", "kty", "x", "y"]],
  "cf is copied": [() => {
    const cf = { a: { b: 1 } }, first = new Request(URL0, { cf }), copies = [new Request(first), first.clone(), new Request(URL0, first)];
    cf.a.b = 2;
    first.cf.c = 3;
    const answer = new Response("", { cf });
    return [copies.map((r) => r.cf), new Request(first, { method: "PUT" }).cf, new Request(first, { cf: {} }).cf, new Request(first, post()).url,
      first.cf === first.cf, new Request(URL0).cf === undefined, answer.clone().cf, new Response("", answer).cf];
  }, [[{ a: { b: 1 } }, { a: { b: 1 } }, { a: { b: 1 } }], { a: { b: 1 }, c: 3 }, {}, URL0, true, true, { a: { b: 2 } }, { a: { b: 2 } }]],
  "init options": [() => all(
    () => new Request(post({ cache: "no-store" })).cache, () => post().cache === undefined, () => post({ redirect: "MANUAL" }).redirect,
    () => [post().integrity, post().keepalive, new Response(null, { webSocket: null, encodeBody: "manual" }).webSocket],
    () => post({ cache: "sometimes" }), () => post({ integrity: "sha256-x" }), () => post({ cf: 1 }), () => post({ encodeResponseBody: "x" }),
    () => new Response("", { encodeBody: "x" }), () => new Response(null, { webSocket: {} }),
    () => new Headers({ "set-cookie": "a" }).getAll("Set-Cookie"), () => new Headers().getAll("accept"),
  ), ["no-store", true, "manual", ["", false, null], T, T, T, T, T, T, ["a"], T]],
  "what a message leaves unsaid": [() => all(
    () => [new Response("", { status: 404 }).statusText, Response.redirect(URL0).statusText, new Response("", new Response("", { statusText: "Fine" })).statusText],
    async () => (await new Response("", { headers: { "content-type": "Text/HTML; Charset=UTF-8" } }).blob()).type, () => new Headers({ a: Symbol() }),
  ), [["", "", "Fine"], "text/html;charset=UTF-8", T]],
  "generators are bodies": [() => all(
    () => new Response((async function* () { yield bytes(97); await sleep(1); yield bytes(98); })()).text(),
    () => post({ body: (function* () { yield bytes(99); })() }).text(),
  ), ["ab", "c"]],

  "FormData edits": [async () => {
    const form = new FormData(), file = new File(["x"], "x.txt");
    for (const [name, value] of [["a", 1], ["b", file], ["a", null], ["c", new Blob(["y"], { type: "a/b" })], ["d", ""]]) form.append(name, value);
    const before = form.getAll("a");
    form.set("a", file, "renamed");
    form.delete("d");
    return [before, await show(form), form.get("b") === file, file.name, form.has("d"), form.get("d"), [...form.keys()], await attempt(() => form.append("a"))];
  }, [["1", "null"], [["a", ["renamed", "", "x"]], ["b", ["x.txt", "", "x"]], ["c", ["c", "a/b", "y"]]], true, "x.txt", false, null, ["a", "b", "c"], T]],
  "FormData as a body": [async () => {
    const form = new FormData();
    form.append('a"\r\nb', "é\n");
    form.append("f", new File([bytes(45, 45, 13, 10)], 'x".bin'));
    const request = post({ body: form }), boundary = request.headers.get("content-type").split("boundary=")[1];
    form.append("late\\", "");
    return [(await request.clone().text()).replaceAll(boundary, "B"), (await show(await request.formData())).map(([, value]) => value),
      await attempt(() => post({ body: form })), await new Response(new FormData()).formData().then(show)];
  }, ['--B\r\nContent-Disposition: form-data; name="a%22%0D%0Ab"\r\n\r\né\n\r\n' +
    '--B\r\nContent-Disposition: form-data; name="f"; filename="x%22.bin"\r\nContent-Type: application/octet-stream\r\n\r\n--\r\n\r\n--B--',
  ["é\n", ["x%22.bin", "application/octet-stream", "--\r\n"]], T, []]],
  "formData() reads what clients send": [() => all(
    () => parse(`preamble\r\n${part('name="a"', "1\r\n2")}${part('name="f"; filename="d/é;.txt"', "")}${part('name="none"; filename=""', "")}--x--\r\nepilogue`),
    () => parse('--x\ncontent-disposition: form-data; name="a\\"b"\n\n1\n--x--', 'Multipart/Form-Data; charset=utf-8; BOUNDARY="x"'),
    () => parse("a=1+2&b=%C3%A9", "application/x-www-form-urlencoded;charset=UTF-8"),
  ), [[["a", "1\r\n2"], ["f", ["d/é;.txt", "", ""]], ["none", ""]], [['a"b', "1"]], [["a", "1 2"], ["b", "é"]]]],
  "formData() refusals": [() => all(
    () => parse(part('name="a"', "cut short")), () => parse(""), () => parse(part("", "") + "--x--"), () => parse("--x--", "multipart/form-data"), () => parse("a=b", "text/plain"),
  ), [T, T, T, T, T]],

  "legacy encodings": [() => all(
    () => [" Latin1\n", "utf-16", "sjis", "gb2312"].map((label) => new TextDecoder(label).encoding),
    () => decode("ascii", 0x80, 0x81, 0xe9), () => decode("utf-16be", 0xfe, 0xff, 0xd8, 0x3d, 0xde, 0, 0xd8, 0, 0, 65, 0), () => decode("koi8-r", 0xc1),
    () => decode("euc-kr", 0xb0, 0xa1), () => decode("big5", 0xa4, 0x40), () => new TextDecoder("iso-2022-kr"), () => new TextDecoder("utf-7"),
    () => new TextDecoder("sjis", { fatal: true }).decode(bytes(0x82)), () => new TextDecoder("utf-16", { fatal: true }).decode(bytes(0xfd, 0xff)),
    () => new Response(new Blob([bytes(0x82, 0xa0)]).stream().pipeThrough(new TextDecoderStream("sjis")).pipeThrough(new TextEncoderStream())).text(),
  ), [["windows-1252", "utf-16le", "shift_jis", "gbk"], "€\x81é", "😀\ufffdA\ufffd", "а", "가", "一", "RangeError", "RangeError", T, "\ufffd", "あ"]],

  "structuredClone keeps shape": [() => {
    class Point { x = 1; get y() { return 2; } }
    const buffer = bytes(1, 2, 3, 4).buffer, sparse = Object.assign([, 1, ,], { extra: 2 });
    const from = { sparse, point: new Point(), map: new Map(), words: new Uint16Array(buffer, 2, 1), view: new DataView(buffer, 1), ["__proto__"]: 5, get lazy() { return 6; } };
    from.map.set(from, new Set([from.point]));
    const to = structuredClone(from);
    return [to.map.get(to).has(to.point), to.point instanceof Point, to.point, Object.keys(to.sparse), to.sparse.length, Object.keys(to).slice(-2), to.lazy,
      to.words.buffer === to.view.buffer, to.words.buffer === buffer, [...to.words], to.view.byteLength];
  }, [true, false, { x: 1 }, ["1", "extra"], 3, ["__proto__", "lazy"], 6, true, false, [0x0403], 3]],
  "structuredClone keeps kinds": [async () => {
    const kinds = [new Date(NaN), /a/gi, Object(1n), Object("s"), Object(false), Object(-0), new ArrayBuffer(0), new BigInt64Array(1), new Uint8ClampedArray(1)];
    const [error, custom, dom, blob, headers] = structuredClone([Object.assign(new RangeError("m", { cause: [1] }), { code: 7 }),
      new (class extends Error { name = "Mine"; })("m"), new DOMException("m", "AbortError"), new Blob(["b"]), new Headers({ a: 1 })]);
    return [structuredClone(kinds).every((copy, i) => copy !== kinds[i] && copy.constructor === kinds[i].constructor && String(copy) === String(kinds[i])),
      error instanceof RangeError, error.cause, error.code, `${custom}`, dom instanceof DOMException, `${dom}`, dom.code, await blob.text(), [...headers]];
  }, [true, true, [1], 7, "Mine: m", true, "AbortError: m", 20, "b", [["a", "1"]]]],
  "structuredClone refusals": [() => all(...[
    Symbol(), Object(Symbol()), class {}, new Proxy([], {}), new WeakMap(), new WeakSet(), new WeakRef({}), Promise.resolve(), [].values(), new Map().keys(), (function* () {})(), new URL(URL0),
  ].map((value) => () => structuredClone([value]))), Array(12).fill(D)],
  "structuredClone transfers": [async () => {
    const moved = bytes(1, 2), kept = bytes(3), copy = structuredClone(moved, { transfer: [moved.buffer] });
    return [[...copy], moved.length, await all(() => structuredClone(moved.buffer), () => structuredClone(() => {}, { transfer: [kept.buffer] }), () => structuredClone()), kept.length];
  }, [[1, 2], 0, [D, D, T], 1]],

  "message channels": [async () => {
    const { port1, port2 } = new MessageChannel(), seen = [], sent = { n: 1 };
    port1.postMessage(sent);
    sent.n++;
    await sleep(1);
    port2.onmessage = (event) => { seen.push([event.data, event instanceof MessageEvent, event.target === port2]); };
    port2.addEventListener("close", () => { seen.push("closed"); });
    port1.postMessage(2);
    seen.push(await attempt(() => port1.postMessage(() => {})) === D);
    await sleep(1);
    port1.close();
    port1.postMessage(3);
    await sleep(1);
    return [seen.filter((item) => item !== true), seen.includes(true), port1 instanceof MessagePort, port1 instanceof EventTarget];
  }, [[[{ n: 1 }, true, true], [2, true, true], "closed"], true, true, true]],
  "the global scope hears of errors": [async () => {
    const seen = [], listening = new AbortController(), { signal } = listening;
    addEventListener("error", (e) => { seen.push([e instanceof ErrorEvent, e.message, e.error.name]); e.preventDefault(); }, { signal });
    for (const type of ["unhandledrejection", "rejectionhandled"]) addEventListener(type, (e) => { seen.push([type, e.promise === late]); }, { signal });
    reportError(new RangeError("far"));
    const late = Promise.reject(1);
    Promise.reject(2).catch(() => {});
    new ReadableStream({ start: (c) => c.error(3) }).getReader();
    await sleep(1);
    late.catch(() => {});
    await sleep(1);
    listening.abort();
    return seen;
  }, [[true, "Uncaught RangeError: far", "RangeError"], ["unhandledrejection", true], ["rejectionhandled", true]]],
  "navigator and scheduler": [async () => {
    const stop = new AbortController(), stopped = scheduler.wait(60_000, { signal: stop.signal }), before = Date.now();
    stop.abort(new RangeError());
    return [navigator.userAgent, navigator.languages, performance.timeOrigin,
      await all(() => stopped, () => scheduler.wait(5), () => scheduler.wait(1, { signal: AbortSignal.abort() }), () => scheduler.wait()), Date.now() - before >= 4];
  }, ["Cloudflare-Workers", ["en"], 0, ["RangeError", null, "AbortError", T], true]],

  "Array.fromAsync": [async () => {
    const closed = [];
    async function* pages() { try { yield 1; yield 2; } finally { closed.push("async"); } }
    function* promises() { try { yield Promise.reject(new RangeError()); } finally { closed.push("sync"); } }
    const results = [];
    for (const run of [() => Array.fromAsync(pages(), async (n, i) => n * 10 + i), () => Array.fromAsync([1, Promise.resolve(2)]), () => Array.fromAsync({ length: 2, 0: Promise.resolve("a") }),
      () => Array.fromAsync(pages(), () => { throw new SyntaxError(); }), () => Array.fromAsync(promises()), () => Array.fromAsync(null), () => Array.fromAsync([], 1),
      async () => (await Array.fromAsync(new Response("ab").body))[0].length]) results.push(await attempt(run));
    return [results, closed.slice(0, 2)];
  }, [[[10, 21], [1, 2], ["a", null], "SyntaxError", "RangeError", T, T, 2], ["async", "async"]]],
  "copyWithin stays in its view": [() => [[2, 0, 2], [-1, 0], [0, 1], [1, 2, 1]].map((args) => {
    const whole = Uint16Array.of(1, 2, 3, 4);
    whole.subarray(0, 3).copyWithin(...args);
    return whole.join("");
  }), ["1214", "1214", "2334", "1234"]],
  "Error.captureStackTrace": [() => {
    function inner(target) { Error.captureStackTrace(target, inner); return target; }
    function outer() { const target = inner({ name: "Mine", message: "m" }); return target; }
    const target = outer(), lines = target.stack.split("\n");
    return [lines[0], lines[1].includes("outer"), target.stack.includes("inner"), Object.keys(target), TypeError.captureStackTrace === Error.captureStackTrace];
  }, ["Mine: m", true, false, ["name", "message"], true]],
  "disposal": [async () => {
    const seen = [], resource = (name) => ({ [Symbol.dispose]() { seen.push(name); } });
    {
      using first = resource("using");
      await using second = { async [Symbol.asyncDispose]() { await sleep(1); seen.push("await using"); } };
    }
    const stack = new DisposableStack(), later = new AsyncDisposableStack();
    stack.use(resource("used"));
    stack.adopt("adopted", (value) => { seen.push(value); throw 1; });
    stack.defer(() => { throw 2; });
    try { stack.move().dispose(); } catch (e) { seen.push([e instanceof SuppressedError, e.name, e.error, e.suppressed]); }
    later.use(resource("last"));
    later.defer(() => sleep(1).then(() => { throw new RangeError(); }));
    return [await all(() => stack.use(null), () => new DisposableStack().use({}), () => later[Symbol.asyncDispose]()), stack.disposed, seen];
  }, [["ReferenceError", T, "RangeError"], true, ["await using", "using", "adopted", "used", [true, "SuppressedError", 1, 2], "last"]]],
  "weak references": [() => {
    const target = {}, registry = new FinalizationRegistry(() => {});
    registry.register(target, "held", target);
    return all(() => new WeakRef(target).deref() === target, () => typeof new WeakRef(Symbol()).deref(), () => new WeakRef(1), () => new WeakRef(Symbol.for("a")),
      () => registry.unregister(target), () => registry.unregister(target), () => registry.register(target, target), () => new FinalizationRegistry());
  }, [true, "symbol", T, T, true, false, T, T]],

  "checksums of a stream": [() => Promise.all(["crc32", "CRC32C", "crc64nvme"].map(async (name) => {
    const stream = new crypto.DigestStream(name);
    await new Response("123456789").body.pipeTo(stream);
    return new Uint8Array(await stream.digest).toHex();
  })), ["cbf43926", "e3069283", "ae8b14860a799888"]],
  "RSA-PSS without a salt": [() => Promise.all(["SHA-1", "SHA-512"].map(async (hash) => {
    const s = crypto.subtle, name = "RSA-PSS", saltless = { name, saltLength: 0 };
    const load = (format, usage) => s.importKey(format, Uint8Array.fromHex(keys.rsa[format]), { name, hash }, false, [usage]);
    const signer = await load("pkcs8", "sign"), checker = await load("spki", "verify");
    const signature = await s.sign(saltless, signer, bytes(1)), salted = await s.sign({ name, saltLength: 8 }, signer, bytes(1));
    return [new Uint8Array(await s.digest("MD5", signature)).toHex(), await all(...[[signature, 1], [signature, 2], [salted, 1], [new Uint8Array(128).fill(255), 1]]
      .map(([claim, message]) => () => s.verify(saltless, checker, claim, bytes(message))))];
  })), [["d3d40b2c408315a6703bad65f71b77ac", [true, false, false, false]], ["df8208b9abaa76758553e708a215a137", [true, false, false, false]]]],
  "NODE-ED25519": [async () => {
    const s = crypto.subtle, name = "NODE-ED25519", pair = await s.generateKey({ name, namedCurve: name }, true, ["sign", "verify"]);
    const jwk = await s.exportKey("jwk", pair.publicKey), signature = await s.sign(name, pair.privateKey, bytes(1));
    return [pair.publicKey.algorithm, jwk.crv, await s.verify("Ed25519", await s.importKey("jwk", jwk, "Ed25519", false, ["verify"]), signature, bytes(1))];
  }, [{ name: "NODE-ED25519", namedCurve: "NODE-ED25519" }, "Ed25519", true]],
});
