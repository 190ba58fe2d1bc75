import { findEncoding } from "./encoding";
import { coded, needType, wrongType } from "./errors";
import { type Bytes, decode, encode, type Hasher, load, newHasher, secretsEqual } from "./native";

export type Data = string | Bytes;

/** Many scripts want only hex digests, and need never compile Buffer. */
export const toBuffer = (memory: ArrayBuffer) => load("internal/buffer").Buffer.from(memory);

export function needData(name: string, data: Data | KeyObject, encoding?: string): Bytes {
  if (typeof data === "string") return encode(data, findEncoding(encoding) ?? "utf8");
  if (data instanceof KeyObject) return data.export() as Bytes;
  if (ArrayBuffer.isView(data) || data instanceof ArrayBuffer) return data;
  throw wrongType(name, "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", data);
}

export const asBytes = (data: Bytes) =>
  ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

/** A secret key: there are no others. */
export class KeyObject {
  readonly #key: Uint8Array<ArrayBuffer>;

  constructor(key: Bytes) {
    this.#key = new Uint8Array(asBytes(key));
  }

  get type(): string {
    return "secret";
  }
  get symmetricKeySize(): number {
    return this.#key.length;
  }
  get [Symbol.toStringTag](): string {
    return "KeyObject";
  }

  export(options?: { format?: string }): Uint8Array | JsonWebKey {
    return options?.format === "jwk" ? { kty: "oct", k: decode(this.#key, "base64url") } : toBuffer(this.#key.slice().buffer);
  }
  equals(other: KeyObject): boolean {
    if (!(other instanceof KeyObject)) throw wrongType("otherKeyObject", "an instance of KeyObject", other);
    return secretsEqual(this.#key, other.#key);
  }
}

const running = Symbol("hasher");

function hasherOf(digest: Digest): Hasher {
  if (!digest[running]) throw coded(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");
  return digest[running];
}

class Digest {
  [running]?: Hasher;

  update(data: string | ArrayBufferView, encoding?: string): this {
    const hasher = hasherOf(this);
    if (typeof data !== "string" && !ArrayBuffer.isView(data)) {
      throw wrongType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
    }
    hasher.update(data, findEncoding(encoding) ?? "utf8");
    return this;
  }

  digest(encodingName?: string): string | Uint8Array {
    const hasher = hasherOf(this), encoding = findEncoding(encodingName);
    this[running] = undefined;
    return encoding ? hasher.digest(encoding) : toBuffer(hasher.digest());
  }
}

export class Hash extends Digest {
  constructor(algorithm: string | Hash) {
    super();
    if (!(algorithm instanceof Hash)) needType("algorithm", algorithm, "string");
    this[running] = algorithm instanceof Hash ? hasherOf(algorithm).copy() : newHasher(algorithm);
  }

  copy(): Hash {
    return new Hash(this);
  }
}

export class Hmac extends Digest {
  constructor(algorithm: string, key: Data | KeyObject, options?: { encoding?: string }) {
    super();
    needType("hmac", algorithm, "string");
    this[running] = newHasher(algorithm, needData("key", key, options?.encoding));
  }

  /** Unlike a hash, it answers a second call with nothing. */
  override digest(encoding?: string): string | Uint8Array {
    if (this[running]) return super.digest(encoding);
    return findEncoding(encoding) ? "" : toBuffer(new ArrayBuffer(0));
  }
}
