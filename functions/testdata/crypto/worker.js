// expected.json is what Node.js 20 answers to this worker, with the standard's
// InvalidAccessError where Node.js says InvalidAccessException.
import keys from "./keys.js";

const s = crypto.subtle, utf8 = (text) => new TextEncoder().encode(text), message = utf8("message");
const hex = (buffer) => Array.from(new Uint8Array(buffer), (b) => b.toString(16).padStart(2, "0")).join("");
const unhex = (text) => Uint8Array.from(text.match(/../g), (pair) => parseInt(pair, 16));
const count = (n) => Uint8Array.from({ length: n }, (_, i) => i);
const each = (list, fn) => Promise.all(list.map(fn));
const errors = (...fns) => each(fns, async (fn) => { try { await fn(); return "none"; } catch (e) { return e.name; } });
const secret = (alg, size, ...usages) => s.importKey("raw", count(size), alg, !/KDF/.test(alg), usages);
const load = (id, format, alg, ...usages) => s.importKey(format, unhex(keys[id][format]), alg, true, usages);
const jwk = (key, alg, ...usages) => s.importKey("jwk", key, alg, true, usages);
const hmac = { name: "HMAC", hash: "SHA-256" }, pss = { name: "RSA-PSS", hash: "SHA-256", saltLength: 32 };
const ecdsa = (namedCurve) => ({ name: "ECDSA", hash: "SHA-256", namedCurve });
const signers = [["rsa", pss], ["p256", ecdsa("P-256")], ["p521", ecdsa("P-521")], ["ed25519", { name: "Ed25519" }]];

async function cipher(params, keySize, size) {
  const key = await secret(params.name, keySize, "encrypt", "decrypt"), sealed = await s.encrypt(params, key, count(size));
  return [hex(sealed), hex(await s.decrypt(params, key, sealed)) == hex(count(size))];
}

const cases = {
  digest: () => each(["SHA-1", "sha-256", { name: "SHA-384" }, "SHA-512"], async (h) => hex(await s.digest(h, count(9).subarray(2, 7)))),
  async "large inputs"() {
    const data = new Uint8Array((2 << 20) + 5).fill(7), iv = count(16);
    return each(["AES-CBC", "AES-CTR"], async (name) =>
      hex(await s.digest("SHA-1", await s.encrypt({ name, iv, counter: iv, length: 64 }, await secret(name, 16, "encrypt"), data))));
  },
  async hmac() {
    const key = await secret(hmac, 20, "sign", "verify"), mac = await s.sign("hmac", key, message);
    return [hex(mac), await s.verify(hmac, key, mac, message), await s.verify(hmac, key, mac.slice(1), message),
      await s.exportKey("jwk", key), key.algorithm, (await s.generateKey({ name: "HMAC", hash: "SHA-512" }, false, ["sign"])).algorithm];
  },
  gcm: () => each([[12, 128], [12, 32], [20, 96]], ([iv, tagLength]) => cipher({ name: "AES-GCM", iv: count(iv), tagLength, additionalData: message }, 32, 21)),
  cbc: () => each([0, 15, 16], (size) => cipher({ name: "AES-CBC", iv: count(16) }, 24, size)),
  "ctr wraps": () => each([2, 8, 128], (length) => cipher({ name: "AES-CTR", counter: new Uint8Array(16).fill(255), length }, 16, 50)),
  async "altered ciphertext"() {
    const altered = (params) => async () => {
      const key = await secret(params.name, 16, "encrypt", "decrypt"), sealed = new Uint8Array(await s.encrypt(params, key, count(16)));
      sealed[3] ^= 1;
      await s.decrypt(params, key, sealed);
    }, iv = count(16), kw = await secret("AES-KW", 16, "unwrapKey");
    return errors(altered({ name: "AES-GCM", iv }), altered({ name: "AES-GCM", iv, tagLength: 64 }), altered({ name: "AES-CBC", iv }),
      () => s.unwrapKey("raw", count(24), kw, "AES-KW", hmac, true, ["sign"]));
  },
  async wrap() {
    const key = await secret(hmac, 32, "sign"), kw = await secret("AES-KW", 16, "wrapKey", "unwrapKey");
    const gcm = await secret("AES-GCM", 16, "wrapKey", "unwrapKey");
    return [hex(await s.wrapKey("raw", key, kw, "AES-KW")), await each([["raw", kw], ["jwk", kw], ["jwk", gcm]], async ([format, by]) => {
      const params = { name: by.algorithm.name, iv: count(12) };
      return hex(await s.exportKey("raw", await s.unwrapKey(format, await s.wrapKey(format, key, by, params), by, params, hmac, true, ["sign"])));
    })];
  },
  derive: () => each(["HKDF", "PBKDF2"], async (name) => {
    const params = { name, hash: "SHA-384", salt: count(200), info: message, iterations: 5000 }, key = await secret(name, 9, "deriveBits", "deriveKey");
    return [hex(await s.deriveBits(params, key, 400)), await s.exportKey("jwk", await s.deriveKey(params, key, { name: "AES-GCM", length: 192 }, true, ["encrypt"]))];
  }),
  signatures: () => each(signers, async ([id, alg]) => {
    const pub = await load(id, "spki", alg, "verify"), exported = await s.exportKey("jwk", await load(id, "pkcs8", alg, "sign"));
    const key = await jwk(exported, alg, "sign"), { alg: _, ...members } = exported;
    return [members, key.type, hex(await s.exportKey("pkcs8", key)) == keys[id].pkcs8, hex(await s.exportKey("spki", pub)) == keys[id].spki,
      await s.verify(alg, pub, unhex(keys[id].signature), message), await s.verify(alg, pub, await s.sign(alg, key, message), message),
      await s.verify(alg, pub, unhex(keys[id].signature), count(1)), await s.verify(alg, pub, count(3), message)];
  }),
  async rsa() {
    const pkcs1 = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-1" }, oaep = { name: "RSA-OAEP", hash: "SHA-256", label: message };
    const key = await load("rsa", "pkcs8", oaep, "decrypt"), sealed = await s.encrypt(oaep, await load("rsa", "spki", oaep, "encrypt"), count(3));
    return [hex(await s.sign(pkcs1, await load("rsa", "pkcs8", pkcs1, "sign"), message)), key.algorithm, (await s.exportKey("jwk", key)).alg,
      hex(await s.decrypt(oaep, key, unhex(keys.rsa.sealed))), hex(await s.decrypt(oaep, key, sealed)), await errors(() => s.decrypt("RSA-OAEP", key, sealed))];
  },
  agreement: () => each([["p256", { name: "ECDH", namedCurve: "P-256" }], ["x25519", { name: "X25519" }]], async ([id, alg]) => {
    const key = await load(id, "pkcs8", alg, "deriveBits"), params = { ...alg, public: await load(id, "spki", alg) };
    const other = await s.generateKey(alg, false, ["deriveBits"]), raw = await s.exportKey("raw", other.publicKey);
    return [hex(await s.deriveBits(params, key, null)), hex(await s.deriveBits(params, key, 64)), await errors(() => s.deriveBits(params, key, 264)),
      hex(await s.deriveBits(params, other.privateKey, 256)) == hex(await s.deriveBits({ ...alg, public: await s.importKey("raw", raw, alg, true, []) }, key, 256))];
  }),
  async "compressed point"() {
    const raw = new Uint8Array(await s.exportKey("raw", await load("p256", "spki", ecdsa("P-256"))));
    return hex(await s.exportKey("raw", await s.importKey("raw", Uint8Array.of(2 + (raw[64] & 1), ...raw.subarray(1, 33)), ecdsa("P-256"), true, [])));
  },
  generate: () => each([{ ...pss, modulusLength: 1024, publicExponent: Uint8Array.of(3) }, ecdsa("P-384"), { name: "Ed25519" }], async (alg) => {
    const { privateKey: a, publicKey: b } = await s.generateKey(alg, false, ["sign", "verify"]);
    return [a.algorithm, a.usages, b.usages, a.extractable, b.extractable, a instanceof CryptoKey, await s.verify(alg, b, await s.sign(alg, a, message), message)];
  }),
  async "keys are copies"() {
    const raw = count(16), key = await s.importKey("raw", raw, "AES-CBC", true, ["encrypt"]);
    raw.fill(0);
    new Uint8Array(await s.exportKey("raw", key)).fill(0);
    return hex(await s.exportKey("raw", key));
  },
  async refusals() {
    const key = await s.importKey("raw", count(16), hmac, false, ["sign"]), oct = { kty: "oct", k: "AAAA" }, p256 = ecdsa("P-256");
    const ec = await s.exportKey("jwk", await load("p256", "pkcs8", p256, "sign")), ctr = await secret("AES-CTR", 16, "encrypt");
    return errors(
      () => s.digest("SHA-3", message), () => s.digest("SHA-1", "text"), () => s.digest({}, message), () => s.sign(hmac, {}, message),
      () => s.verify(hmac, key, message, message), () => s.sign("Ed25519", key, message), () => s.exportKey("raw", key), () => s.exportKey("pem", key),
      () => secret(hmac, 0, "sign"), () => secret(hmac, 8), () => secret(hmac, 8, "encrypt"), () => secret(hmac, 8, "fly"), () => secret("AES-GCM", 15, "encrypt"),
      () => s.importKey("raw", message, "HKDF", true, ["deriveBits"]), () => s.encrypt({ name: "AES-CTR", counter: count(16), length: 1 }, ctr, count(33)),
      ...[{ kty: "EC" }, { alg: "HS512" }, { use: "enc" }, { ext: false }, { key_ops: ["verify"] }].map((bad) => () => jwk({ ...oct, ...bad }, hmac, "sign")),
      () => jwk({ ...ec, x: ec.y }, p256, "sign"), () => jwk(ec, ecdsa("P-384"), "sign"), () => load("p521", "spki", p256), () => load("rsa", "spki", p256),
      () => load("p256", "spki", p256, "sign"), () => s.importKey("spki", message, p256, true, []), () => s.importKey("raw", message, "Ed25519", true, []),
      () => crypto.getRandomValues(new Float32Array(1)), () => crypto.getRandomValues(new Uint8Array(65537)), () => new CryptoKey());
  },
  random() {
    const array = new Uint32Array(12), middle = array.subarray(2, 10);
    return [crypto.getRandomValues(middle) === middle, middle.some(Boolean), array[1], array[10],
      /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), crypto.randomUUID() != crypto.randomUUID()];
  },
};

export default {
  async fetch() {
    const results = {};
    for (const [name, run] of Object.entries(cases)) results[name] = await (async () => run())().catch(String);
    return Response.json(results);
  },
};
