import { coded, needInteger, needType, outOfRange, unsupported, wrongType } from "./internal/errors";
import { asBytes, type Data, Hash, Hmac, KeyObject, needData, toBuffer } from "./internal/hash";
import { type Bytes, fillRandom, hashNames, hkdf, pbkdf2, secretsEqual } from "./internal/native";

type Callback = (error: Error | null, result?: any) => void;

const maxInt32 = 2 ** 31 - 1;
const randomIntSpan = 2 ** 48;

function needBytes(name: string, value: Bytes): Uint8Array {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return asBytes(value);
  throw wrongType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
}

/** Gives fn a form with a callback last. The work is done at once: there is no other thread for it. */
function calling(fn: (...args: any[]) => unknown, optional = false) {
  return (...args: unknown[]): unknown => {
    if (optional && typeof args.at(-1) !== "function") return fn(...args);
    const callback = args.pop() as Callback;
    needType("callback", callback, "function");
    const result = fn(...args);
    queueMicrotask(() => callback(null, result));
  };
}

function randomBytes(size: number): Uint8Array {
  needType("size", size, "number");
  return randomFillSync(toBuffer(new ArrayBuffer(needInteger("size", Math.trunc(size), 0, maxInt32))));
}

function randomFillSync<T extends Bytes>(target: T, offset = 0, size?: number): T {
  const bytes = needBytes("buf", target), width: number = (target as any).BYTES_PER_ELEMENT ?? 1;
  const count = bytes.length / width;
  needInteger("offset", offset, 0, count);
  const end = size === undefined ? count : offset + needInteger("size", size, 0, count - offset);
  fillRandom(bytes.subarray(offset * width, end * width));
  return target;
}

function randomInt(min: number, max?: number): number {
  if (max === undefined) [min, max] = [0, min];
  if (!Number.isSafeInteger(min)) throw wrongType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw wrongType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const span = needInteger("max - min", max - min, 1, randomIntSpan - 1), bytes = new Uint8Array(6);
  for (;;) {
    fillRandom(bytes);
    const drawn = bytes.reduce((sum, byte) => sum * 256 + byte, 0);
    if (drawn < randomIntSpan - (randomIntSpan % span)) return min + (drawn % span); // the rest would favour low numbers
  }
}

function timingSafeEqual(a: Bytes, b: Bytes): boolean {
  if (needBytes("buf1", a).length !== needBytes("buf2", b).length) {
    throw coded(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  }
  return secretsEqual(a, b);
}

function pbkdf2Sync(password: Data, salt: Data, iterations: number, length: number, digest: string): Uint8Array {
  needType("digest", digest, "string");
  needInteger("iterations", iterations, 1, maxInt32);
  needInteger("keylen", length, 0, maxInt32);
  return toBuffer(pbkdf2(digest, length, needData("password", password), needData("salt", salt), iterations));
}

function hkdfSync(digest: string, secret: Data | KeyObject, salt: Data, info: Data, length: number): ArrayBuffer {
  needType("digest", digest, "string");
  needInteger("length", length, 0, maxInt32);
  return hkdf(digest, length, needData("ikm", secret), needData("salt", salt), needData("info", info));
}

export default {
  Hash,
  Hmac,
  KeyObject,
  createHash: (algorithm: string) => new Hash(algorithm),
  createHmac: (algorithm: string, key: Data | KeyObject, options?: { encoding?: string }) => new Hmac(algorithm, key, options),
  createSecretKey: (key: Data, encoding?: string) => new KeyObject(needData("key", key, encoding)),
  hash: (algorithm: string, data: string | ArrayBufferView, encoding = "hex") => new Hash(algorithm).update(data).digest(encoding),
  getHashes: hashNames,
  getFips: () => 0,
  timingSafeEqual,
  pbkdf2Sync,
  pbkdf2: calling(pbkdf2Sync),
  hkdfSync,
  hkdf: calling(hkdfSync),
  randomBytes: calling(randomBytes, true),
  randomInt: calling(randomInt, true),
  randomFillSync,
  randomFill: calling(randomFillSync),
  randomUUID: () => crypto.randomUUID(),
  getRandomValues: (array: Uint8Array<ArrayBuffer>) => crypto.getRandomValues(array),
  webcrypto: crypto,
  get subtle() {
    return crypto.subtle;
  },
  ...unsupported(
    "crypto",
    "checkPrime checkPrimeSync createCipheriv createDecipheriv createDiffieHellman createDiffieHellmanGroup createECDH " +
      "createPrivateKey createPublicKey createSign createVerify diffieHellman generateKey generateKeyPair generateKeyPairSync " +
      "generateKeySync generatePrime generatePrimeSync getCipherInfo getCiphers getCurves getDiffieHellman privateDecrypt " +
      "privateEncrypt publicDecrypt publicEncrypt scrypt scryptSync sign verify Certificate Cipheriv Decipheriv " +
      "DiffieHellman ECDH Sign Verify X509Certificate",
  ),
};
