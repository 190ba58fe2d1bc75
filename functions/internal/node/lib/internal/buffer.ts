import { maxLength, methods, needBytes } from "./buffer-methods";
import { numberMethods } from "./buffer-numbers";
import { findEncoding, needEncoding } from "./encoding";
import { coded, needInteger, needType, outOfRange, wrongType } from "./errors";
import { byteLength, compare, encode } from "./native";

// Buffer can be called without `new`, so it cannot be a class. This one makes
// its instances, and the two share a prototype.
class Instance extends Uint8Array<ArrayBuffer> {}
export type Buffer = Instance & typeof methods;

const make = (...args: unknown[]): Buffer => Reflect.construct(Instance, args);

function alloc(size: number, fill?: unknown, encoding?: string): Buffer {
  needType("size", size, "number");
  if (!(size >= 0 && size <= maxLength)) throw outOfRange("size", `>= 0 && <= ${maxLength}`, size);
  const buffer = make(size);
  if (fill !== undefined && fill !== 0) methods.fill.call(buffer, fill, 0, buffer.length, encoding);
  return buffer;
}

function view(memory: ArrayBuffer, offset: unknown, length: unknown): Buffer {
  const outside = (name: string) => coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`);
  const start = Number(offset) || 0, room = memory.byteLength - start;
  if (room < 0) throw outside("offset");
  const size = length === undefined ? room : Math.max(Number(length) || 0, 0);
  if (size > room) throw outside("length");
  return make(memory, start, size);
}

function from(value: any, encodingOrOffset?: unknown, length?: unknown): Buffer {
  if (typeof value === "string") {
    return make(encode(value, typeof encodingOrOffset === "string" && encodingOrOffset ? needEncoding(encodingOrOffset) : "utf8"));
  }
  if (value instanceof ArrayBuffer) return view(value, encodingOrOffset, length);
  if (typeof value === "object" && value !== null) {
    const plain = value.valueOf?.();
    if (plain !== value && plain != null && (typeof plain === "string" || typeof plain === "object")) return from(plain, encodingOrOffset, length);
    if (value.length !== undefined || value.buffer instanceof ArrayBuffer) {
      const buffer = make(typeof value.length === "number" && value.length > 0 ? value.length : 0);
      if (buffer.length > 0) buffer.set(value);
      return buffer;
    }
    if (value.type === "Buffer" && Array.isArray(value.data)) return make(value.data);
    const text = value[Symbol.toPrimitive]?.("string");
    if (typeof text === "string") return from(text, encodingOrOffset);
  }
  throw wrongType("value", "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object", value);
}

function concat(list: Uint8Array[], length?: number): Buffer {
  if (!Array.isArray(list)) throw wrongType("list", "an instance of Array", list);
  if (list.length === 0) return make(0);
  const total = list.reduce((sum, bytes, i) => sum + needBytes(`list[${i}]`, bytes).length, 0);
  const joined = make(length === undefined ? total : needInteger("length", length, 0, maxLength));
  let at = 0;
  for (const bytes of list) {
    const room = joined.length - at;
    joined.set(bytes.length > room ? bytes.subarray(0, room) : bytes, at);
    at += Math.min(bytes.length, room);
  }
  return joined;
}

function copyBytesFrom(array: Uint8Array, offset = 0, length = maxLength): Buffer {
  if (!ArrayBuffer.isView(array) || array instanceof DataView) throw wrongType("view", "an instance of TypedArray", array);
  const part = array.subarray(needInteger("offset", offset, 0, maxLength), offset + needInteger("length", length, 0, maxLength));
  return make(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
}

// The statics are enumerable, as safe-buffer and its kin expect.
export const Buffer = Object.assign(
  function (value: unknown, encodingOrOffset?: unknown, length?: unknown): Buffer {
    if (typeof value !== "number") return from(value, encodingOrOffset, length);
    if (typeof encodingOrOffset === "string") throw wrongType("string", "of type string", value);
    return alloc(value);
  },
  {
    prototype: Instance.prototype,
    poolSize: 8192,
    from,
    alloc,
    concat,
    copyBytesFrom,
    of: (...bytes: number[]) => make(bytes),
    allocUnsafe: (size: number) => alloc(size),
    allocUnsafeSlow: (size: number) => alloc(size),
    isBuffer: (value: unknown): value is Buffer => value instanceof Instance,
    isEncoding: (name: unknown) => findEncoding(name) !== undefined,
    compare: (a: Uint8Array, b: Uint8Array) => compare(needBytes("buf1", a), needBytes("buf2", b)),
    byteLength(value: unknown, encoding?: string): number {
      if (typeof value === "string") return byteLength(value, findEncoding(encoding) ?? "utf8");
      if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return value.byteLength;
      throw wrongType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
    },
  },
);

Object.defineProperty(Object.setPrototypeOf(Buffer, Uint8Array), "name", { value: "Buffer" });
Object.assign(Instance.prototype, methods, numberMethods, { constructor: Buffer });
// Spares subarray and its kin the way through Buffer.from.
Object.defineProperty(Buffer, Symbol.species, { value: Instance, configurable: true });

// The methods for one encoding each are undocumented, but database drivers use them.
for (const encoding of ["utf8", "ucs2", "latin1", "ascii", "hex", "base64", "base64url"]) {
  Object.assign(Instance.prototype, {
    [`${encoding}Slice`](this: Buffer, start?: number, end?: number) {
      return methods.toString.call(this, encoding, start, end);
    },
    [`${encoding}Write`](this: Buffer, text: string, offset?: number, length?: number) {
      return methods.write.call(this, text, offset, length, encoding);
    },
  });
}
