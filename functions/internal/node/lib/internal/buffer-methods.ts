// Buffer's methods for text, comparing, searching and copying.
import { needEncoding } from "./encoding";
import { coded, needInteger, needType, outOfRange, wrongType, wrongValue } from "./errors";
import { compare, decode, encode, search, swap, write } from "./native";

export const maxLength = 2 ** 31 - 1;
const bytesShown = 50;

export function needBytes(name: string, value: unknown): Uint8Array {
  if (value instanceof Uint8Array) return value;
  throw wrongType(name, "an instance of Buffer or Uint8Array", value);
}

/** Like subarray, but clamps negative positions and skips the making of a Buffer. */
function part(bytes: Uint8Array, start: number, end: number): Uint8Array {
  const from = Math.min(Math.max(start, 0), bytes.length), to = Math.min(Math.max(end, from), bytes.length);
  return to - from === bytes.length ? bytes : new Uint8Array(bytes.buffer, bytes.byteOffset + from, to - from);
}

const integer = (value: unknown): number => Math.trunc(Number(value)) || 0;

function find(bytes: Uint8Array, value: unknown, offset: unknown, encoding: unknown, last: boolean): number {
  if (typeof offset === "string") [offset, encoding] = [undefined, offset];
  let wanted: Uint8Array;
  if (typeof value === "number") wanted = Uint8Array.of(value);
  else if (typeof value === "string") wanted = new Uint8Array(encode(value, needEncoding(encoding)));
  else wanted = needBytes("value", value);

  let at = Math.trunc(Number(offset));
  if (Number.isNaN(at)) at = last ? bytes.length : 0;
  else if (at < 0) at += bytes.length;
  if (last) return search(part(bytes, 0, at < 0 ? 0 : at + wanted.length), wanted, true);
  at = Math.min(Math.max(at, 0), bytes.length);
  const found = search(part(bytes, at, bytes.length), wanted, false);
  return found < 0 ? -1 : at + found;
}

function swapper(size: number) {
  return function (this: Uint8Array) {
    if (this.length % size) throw coded(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
    swap(this, size);
    return this;
  };
}

function toString(this: Uint8Array, encoding?: string, start?: number, end?: number): string {
  return decode(part(this, integer(start), end === undefined ? this.length : integer(end)), needEncoding(encoding));
}

function inspect(this: Uint8Array): string {
  const shown = Array.from(part(this, 0, bytesShown), (byte) => byte.toString(16).padStart(2, "0")).join(" ");
  const more = this.length - bytesShown;
  return `<Buffer ${shown}${more > 0 ? ` ... ${more} more byte${more > 1 ? "s" : ""}` : ""}>`;
}

export const methods = {
  toString,
  toLocaleString: toString,
  inspect,
  [Symbol.for("nodejs.util.inspect.custom")]: inspect,
  swap16: swapper(2),
  swap32: swapper(4),
  swap64: swapper(8),

  toJSON(this: Uint8Array) {
    return { type: "Buffer", data: Array.from(this) };
  },
  slice(this: Uint8Array, start?: number, end?: number) {
    return this.subarray(start, end);
  },
  equals(this: Uint8Array, other: Uint8Array) {
    return compare(this, needBytes("otherBuffer", other)) === 0;
  },
  compare(this: Uint8Array, target: Uint8Array, targetStart = 0, targetEnd = target?.length, start = 0, end = this.length) {
    needBytes("target", target);
    return compare(
      part(this, needInteger("sourceStart", start, 0, maxLength), needInteger("sourceEnd", end, 0, this.length)),
      part(target, needInteger("targetStart", targetStart, 0, maxLength), needInteger("targetEnd", targetEnd, 0, target.length)),
    );
  },
  indexOf(this: Uint8Array, value: unknown, offset?: unknown, encoding?: string) {
    return find(this, value, offset, encoding, false);
  },
  lastIndexOf(this: Uint8Array, value: unknown, offset?: unknown, encoding?: string) {
    return find(this, value, offset, encoding, true);
  },
  includes(this: Uint8Array, value: unknown, offset?: unknown, encoding?: string) {
    return find(this, value, offset, encoding, false) >= 0;
  },

  copy(this: Uint8Array, target: Uint8Array, targetStart = 0, start = 0, end = this.length) {
    needBytes("target", target);
    [targetStart, start, end] = [integer(targetStart), integer(start), integer(end)];
    if (targetStart < 0) throw outOfRange("targetStart", ">= 0", targetStart);
    if (start < 0 || start > this.length) throw outOfRange("sourceStart", `>= 0 && <= ${this.length}`, start);
    if (end < 0) throw outOfRange("sourceEnd", ">= 0", end);
    const source = part(this, start, Math.min(end, start + target.length - targetStart));
    if (source.length > 0) target.set(source, targetStart);
    return source.length;
  },

  write(this: Uint8Array, text: string, offset: any = 0, length?: any, encoding?: string) {
    needType("string", text, "string");
    if (typeof offset === "string" && length === undefined) [offset, encoding] = [0, offset];
    else if (typeof length === "string") [length, encoding] = [undefined, length];
    needInteger("offset", offset, 0, this.length);
    const end = length === undefined ? this.length : offset + needInteger("length", length, 0, this.length);
    return write(text, needEncoding(encoding || undefined), part(this, offset, end));
  },

  fill(this: Uint8Array, value: unknown, start: any = 0, end: any = this.length, encoding?: string) {
    if (typeof value === "string" && typeof start === "string") [start, end, encoding] = [0, this.length, start];
    else if (typeof value === "string" && typeof end === "string") [end, encoding] = [this.length, end];
    const target = part(this, needInteger("offset", start, 0, maxLength), needInteger("end", end, 0, this.length));

    let pattern: Uint8Array;
    if (typeof value === "string" && value !== "") pattern = new Uint8Array(encode(value, needEncoding(encoding || undefined)));
    else if (ArrayBuffer.isView(value)) pattern = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    else pattern = Uint8Array.of(Number(value));
    if (pattern.length === 0 && target.length > 0) throw wrongValue("value", value);

    target.set(part(pattern, 0, target.length));
    for (let filled = pattern.length; filled < target.length; filled *= 2) target.copyWithin(filled, 0, filled);
    return this;
  },
};
