import { needEncoding } from "./internal/encoding";
import { wrongType } from "./internal/errors";
import { decode, type Encoding } from "./internal/native";

const held = Symbol("held");
const none = new Uint8Array(0);

interface Decoder {
  encoding: Encoding;
  [held]: Uint8Array;
  write(chunk: string | ArrayBufferView): string;
  end(chunk?: string | ArrayBufferView): string;
}

/** Counts the last bytes, which cannot be decoded until more have come. */
function incomplete(bytes: Uint8Array, encoding: Encoding): number {
  const { length } = bytes;
  if (encoding.startsWith("base64")) return length % 3;
  if (encoding === "utf16le") {
    const odd = length % 2;
    return (bytes[length - odd - 1] & 0xfc) === 0xd8 ? odd + 2 : odd;
  }
  for (let count = 1; encoding === "utf8" && count <= Math.min(3, length); count++) {
    const ones = Math.clz32(~(bytes[length - count] << 24)); // 1 goes on with a character; 2 to 4 begin one of that size
    if (ones !== 1) return ones > count && ones <= 4 ? count : 0;
  }
  return 0;
}

// Packages inherit from it by calling it, so it is a plain function.
function StringDecoder(this: Decoder, encoding?: string) {
  this.encoding = needEncoding(encoding || undefined);
  this[held] = none;
}

Object.assign(StringDecoder.prototype, {
  write(this: Decoder, chunk: string | ArrayBufferView): string {
    if (typeof chunk === "string") return chunk;
    if (!ArrayBuffer.isView(chunk)) throw wrongType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
    const bytes = new Uint8Array(this[held].length + chunk.byteLength);
    bytes.set(this[held]);
    bytes.set(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength), this[held].length);
    const whole = bytes.length - incomplete(bytes, this.encoding);
    this[held] = bytes.slice(whole);
    return decode(bytes.subarray(0, whole), this.encoding);
  },
  end(this: Decoder, chunk?: string | ArrayBufferView): string {
    const text = (chunk === undefined ? "" : this.write(chunk)) + decode(this[held], this.encoding);
    this[held] = none;
    return text;
  },
});

export default { StringDecoder: StringDecoder as unknown as new (encoding?: string) => Decoder };
