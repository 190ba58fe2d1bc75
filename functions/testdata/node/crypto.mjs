import { Buffer } from "node:buffer";
import crypto, { createHash, createHmac } from "node:crypto";
import { promisify } from "node:util";

const hex = (bytes) => Buffer.from(bytes).toString("hex");

export const hashes = [
  ...["md5", "sha1", "sha224", "SHA-256", "RSA-SHA256", "sha384", "sha512", "sha512-256", "sha3-256"].map((name) => () =>
    [createHash(name).update("é").copy().update("ff", "hex").digest("base64url"), createHmac(name, "key").update(new Uint16Array([1])).digest("base64")]),
  () => [createHash("md5").digest(), createHash("md5").digest("binary"), crypto.hash("md5", "a"), crypto.hash("md5", Buffer.from("a"), "buffer").length],
  () => { const h = createHash("md5").update("a"), copy = h.copy(); return [h.update("b").digest("hex"), copy.digest("hex"), h instanceof crypto.Hash]; },
  () => { const h = createHash("md5"); h.digest(); h.update("a"); },
  () => { const h = createHmac("md5", ""); return [h.digest("hex"), h.digest("hex")]; },
  () => createHash("md5").update(1),
  () => createHash(),
  () => createHmac("nothing", "key"),
  () => createHmac("md5"),
  () => { const key = crypto.createSecretKey("6b", "hex"); return [key.type, key.symmetricKeySize, key.export({ format: "jwk" }), createHmac("md5", key).digest("hex")]; },
  async () => [hex(crypto.pbkdf2Sync("p", "s", 2, 20, "sha1")), hex(await promisify(crypto.pbkdf2)("p", Buffer.of(1), 1, 4, "sha256"))],
  () => crypto.pbkdf2Sync("p", "s", 0, 20, "sha1"),
  () => hex(crypto.hkdfSync("sha256", "k", "s", "i", 10)),
  () => [crypto.timingSafeEqual(Buffer.of(1), Uint8Array.of(1)), crypto.timingSafeEqual(Buffer.of(1), Buffer.of(2))],
  () => crypto.timingSafeEqual(Buffer.of(1), Buffer.of(1, 2)),
  () => crypto.timingSafeEqual("a", "a"),
];

export const randomness = [
  async () => [crypto.randomBytes(70000).length, Buffer.isBuffer(await promisify(crypto.randomBytes)(0)), crypto.randomBytes(16).equals(crypto.randomBytes(16))],
  () => crypto.randomBytes(-1),
  () => [...crypto.randomFillSync(new BigUint64Array(4), 1, 2)].map(Boolean),
  () => crypto.randomFillSync(Buffer.alloc(2), 1, 2),
  async () => [[...new Set(Array.from({ length: 200 }, () => crypto.randomInt(-1, 2)))].sort(), await promisify(crypto.randomInt)(1)],
  () => crypto.randomInt(2, 2),
  () => [crypto.randomUUID().length, crypto.webcrypto === globalThis.crypto, crypto.subtle === globalThis.crypto.subtle],
];
