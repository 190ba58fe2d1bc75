import { Buffer } from "./internal/buffer";
import { maxLength, needBytes } from "./internal/buffer-methods";
import { findEncoding } from "./internal/encoding";
import { coded, unsupported, wrongType } from "./internal/errors";
import { type Bytes, decode, isEncoded } from "./internal/native";

const maxStringLength = 2 ** 29 - 24;

const checker = (encoding: "utf8" | "ascii") => (input: Bytes) => {
  if (ArrayBuffer.isView(input) || input instanceof ArrayBuffer) return isEncoded(input, encoding);
  throw wrongType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
};

function transcode(source: Uint8Array, fromName: string, toName: string): Buffer {
  const [from, to] = [fromName, toName].map((name) => {
    const encoding = findEncoding(name);
    if (encoding && encoding !== "hex" && !encoding.startsWith("base64")) return encoding;
    throw coded(Error, "U_ILLEGAL_ARGUMENT_ERROR", `Unable to transcode Buffer: ${name} is not an encoding of characters`);
  });
  let text = decode(needBytes("source", source), from);
  if (to === "ascii") text = text.replace(/[^\0-\x7f]/gu, "?");
  if (to === "latin1") text = text.replace(/[^\0-\xff]/gu, "?");
  return Buffer.from(text, to);
}

export default {
  Buffer,
  SlowBuffer: Buffer.allocUnsafeSlow,
  transcode,
  isUtf8: checker("utf8"),
  isAscii: checker("ascii"),
  kMaxLength: maxLength,
  kStringMaxLength: maxStringLength,
  constants: { MAX_LENGTH: maxLength, MAX_STRING_LENGTH: maxStringLength },
  INSPECT_MAX_BYTES: 50,
  atob,
  btoa,
  Blob,
  File,
  ...unsupported("buffer", "resolveObjectURL"),
};
