import { all, bytes, checking } from "./cases.js";

let KV, R2;
const hex = (data) => Array.from(new Uint8Array(data), (b) => b.toString(16).padStart(2, "0")).join("");
const many = (n) => Array.from({ length: n }, (_, i) => `none/${i}`);
const streamOf = (text, error) => new ReadableStream({
  start(c) { c.enqueue(new TextEncoder().encode(text)); },
  pull(c) { error ? c.error(error) : c.close(); },
});
const sized = (n, stream) => stream.pipeThrough(new FixedLengthStream(n));
const text = async (...args) => (await R2.get(...args))?.text();
// codes gives the status or R2 code in each failure.
const codes = (...fns) => Promise.all(fns.map((fn) => fn().then(() => "ok", (e) => +(/failed: (\d+)|\((\d+)\)$/.exec(e.message)?.slice(1).join("")) || e.name)));
const ssecKey = "ab".repeat(32), MiB = 1 << 20;

const handler = checking({
  "KV takes views, streams and numbers": [async () => {
    await Promise.all([KV.put("view", bytes(97, 98, 99).subarray(1)), KV.put("stream", streamOf("flow")), KV.put("number", 7), KV.put("void", streamOf(""))]);
    return [...(await KV.get(["view", "stream", "void", "number", "view"])).values()];
  }, ["bc", "flow", "", "7"]],
  "KV reads in bulk with metadata": [async () => {
    await KV.put("m", "[1]", { metadata: { é: 1 } });
    return [[...(await KV.getWithMetadata(["m", "none"], "json"))], (await KV.list({ prefix: "m" })).keys];
  }, [[["m", { value: [1], metadata: { é: 1 } }], ["none", null]], [{ name: "m", metadata: { é: 1 } }]]],
  "KV keeps the old value if a stream breaks": [async () => [await codes(() => KV.put("view", streamOf("x", new Error("broke")))), await KV.get("view")], [[400], "bc"]],
  "KV limits": [() => codes(
    () => KV.get("k".repeat(513)), () => KV.delete("k".repeat(513)), () => KV.put("a", new Uint8Array(25 * MiB + 1)),
    () => KV.put("a", "", { metadata: "m".repeat(1022) }), () => KV.put("a", "", { metadata: "m".repeat(1023) }),
    () => KV.put("a", "", { expirationTtl: 0 }), () => KV.put("a", "", { expiration: 1 }), () => KV.get("a", { cacheTtl: 1 }),
    () => KV.list({ limit: 1001 }), () => KV.list({ cursor: "?" }), () => KV.get([]), () => KV.get(many(100)), () => KV.get(many(101)),
  ), [414, 414, 413, "ok", 413, 400, 400, 400, 400, 400, 400, "ok", "Error"]],
  "KV misuse": [() => all(() => KV.get(".."), () => KV.put("a", {}), () => KV.get("view", "blob"), () => KV.get("view", "json")),
    ["TypeError", "TypeError", "TypeError", "SyntaxError"]],

  "R2 takes every kind of value": [() => Promise.all([null, new Blob(["b"]), bytes(97, 98).subarray(1), sized(2, streamOf("ok")), new Response("r").body]
    .map(async (value, i) => (await R2.put(`v${i}`, value), text(`v${i}`)))), ["", "b", "b", "ok", "r"]],
  "R2 copies a body": [async () => (await R2.put("copy", (await R2.get("v3")).body), text("copy")), "ok"],
  "R2 stores no part of a bad stream": [async () => [await codes(
    () => R2.put("bad", streamOf("x")), () => R2.put("bad", sized(2, streamOf("x"))), () => R2.put("bad", sized(1, streamOf("xy"))),
    () => R2.put("bad", sized(1, streamOf("x", new Error("broke")))),
  ), await R2.head("bad")], [["TypeError", 10013, 10013, 10013], null]],
  "R2 checks and keeps each checksum": [() => Promise.all(["SHA-1", "SHA-256", "SHA-384", "SHA-512"].map(async (hash) => {
    const name = hash.replace("SHA-", "sha"), sum = await crypto.subtle.digest(hash, bytes(1));
    await R2.put(name, bytes(1), { [name]: sum });
    return [...await codes(() => R2.put(name, bytes(2), { [name]: hex(sum) })), (await R2.head(name)).checksums.toJSON()[name] === hex(sum)];
  })), Array(4).fill([10037, true])],
  "R2 keeps any metadata": [async () => {
    await R2.put("meta", "", { customMetadata: { Aa: " é\n", aA: "=?x", "a b": "", "": "e" }, httpMetadata: { cacheExpiry: new Date(1e12), contentDisposition: "é" } });
    const [listed] = (await R2.list({ prefix: "meta", include: ["customMetadata", "httpMetadata"] })).objects;
    return [listed.customMetadata, listed.httpMetadata, listed.version === (await R2.head("meta")).version];
  }, [{ Aa: " é\n", aA: "=?x", "a b": "", "": "e" }, { contentDisposition: "é", cacheExpiry: new Date(1e12) }, true]],
  "R2 conditions": [async () => {
    const create = () => R2.put("once", "x", { onlyIf: { etagDoesNotMatch: "*" } });
    const [{ uploaded, httpEtag }, ...others] = (await Promise.all([create(), create(), create()])).filter(Boolean);
    const passes = async (onlyIf) => "body" in (await R2.get("once", { onlyIf }));
    return [others.length, ...await all(...[
      { uploadedAfter: uploaded }, { uploadedAfter: new Date(0) }, { uploadedBefore: new Date(0) }, { etagMatches: httpEtag },
      new Headers({ "if-none-match": `"a", W/${httpEtag}` }), new Headers({ "if-modified-since": uploaded.toUTCString() }),
    ].map((onlyIf) => () => passes(onlyIf)))];
  }, [0, false, true, false, "TypeError", false, false]],
  "R2 ranges": [async () => [(await R2.get("copy", { range: { suffix: 9 } })).range, await text("copy", { range: { offset: 1, length: 9 } }),
    await codes(...[{ offset: 3 }, { length: 0 }, { offset: -1 }, { suffix: 1, offset: 0 }].map((range) => () => R2.get("copy", { range })))],
  [{ offset: 0, length: 2 }, "k", [10039, 10039, "RangeError", "TypeError"]]],
  "R2 pages through prefixes, and deletes in bulk": [async () => {
    const keys = ["t/a/1", "t/a/2", "t/b", "t/c/1"], seen = [];
    await Promise.all(keys.map((key) => R2.put(key, "")));
    for (let page = { truncated: true }; page.truncated;) {
      page = await R2.list({ prefix: "t/", delimiter: "/", limit: 1, cursor: page.cursor });
      seen.push(...page.delimitedPrefixes, ...page.objects.map((o) => o.key));
    }
    await R2.delete([...keys.slice(2), "t/b", "none"]);
    return [seen, (await R2.list({ prefix: "t/", startAfter: "t/a/1" })).objects.map((o) => o.key)];
  }, [["t/a/", "t/b", "t/c/"], ["t/a/2"]]],
  "R2 encrypts with a customer's key": [async () => {
    const upload = await R2.createMultipartUpload("sealed2", { ssecKey });
    await upload.complete([await upload.uploadPart(1, "abc", { ssecKey })]);
    const { checksums } = await R2.put("sealed", "abc", { ssecKey });
    return [checksums, await text("sealed", { ssecKey }), await text("sealed2", { ssecKey }), (await R2.head("sealed")).size,
      await codes(() => R2.get("sealed"), () => R2.get("sealed2", { ssecKey: "cd".repeat(32) }))];
  }, [{}, "abc", "abc", 3, [10029, 10029]]],
  "R2 keeps checksums behind a customer's key": [async () => {
    await R2.put("summed", "abc", { ssecKey, sha256: await crypto.subtle.digest("SHA-256", new TextEncoder().encode("abc")) });
    const { objects: [listed] } = await R2.list({ prefix: "summed", include: ["customMetadata"] });
    return [await R2.get("summed", { ssecKey }), await R2.head("summed"), listed].map((o) => Object.keys(o.checksums.toJSON()));
  }, [["sha256"], [], []]],
  "R2 resumes an upload": [async () => {
    const upload = R2.resumeMultipartUpload("up", (await R2.createMultipartUpload("up")).uploadId);
    const parts = [await upload.uploadPart(1, "a"), await upload.uploadPart(2, "b")];
    return [await codes(() => upload.complete(parts), () => upload.complete([{ partNumber: 1, etag: "x" }]), () => upload.uploadPart(0, ""),
      () => R2.resumeMultipartUpload("up", "none").uploadPart(1, "")), (await upload.complete(parts.slice(1))).size];
  }, [[10011, 10025, "TypeError", 10024], 1]],
  "R2 limits": [() => codes(
    () => R2.head("k".repeat(1025)), () => R2.put("", ""), () => R2.get(""), () => R2.delete(""), () => R2.delete([]), () => R2.delete(many(1001)),
    () => R2.put("a", "", { customMetadata: { k: "v".repeat(8191) } }), () => R2.put("a", "", { customMetadata: { k: "v".repeat(8192) } }),
    () => R2.put("a", "", { httpMetadata: { contentType: "a\r\nb: c" } }), () => R2.list({ limit: 1001 }), () => R2.list({ cursor: "?" }),
    () => R2.put("a", new FixedLengthStream(5 * 2 ** 30 + 1).readable), () => R2.get("k".repeat(2 * MiB)),
  ), [10020, 10020, "ok", "ok", "ok", "Error", "ok", 10012, 10029, 10022, 10029, 100100, "Error"]],
});

export default {
  fetch(request, env) {
    ({ KV, R2 } = env);
    return handler.fetch(request);
  },
};
