import { coded } from "./errors";
import type { Encoding } from "./native";

const spellings = new Map<unknown, Encoding>([
  ["utf8", "utf8"], ["utf-8", "utf8"],
  ["utf16le", "utf16le"], ["utf-16le", "utf16le"], ["ucs2", "utf16le"], ["ucs-2", "utf16le"],
  ["latin1", "latin1"], ["binary", "latin1"], ["ascii", "ascii"],
  ["hex", "hex"], ["base64", "base64"], ["base64url", "base64url"],
]);

export function findEncoding(name: unknown): Encoding | undefined {
  return spellings.get(name) ?? (typeof name === "string" ? spellings.get(name.toLowerCase()) : undefined);
}

export function needEncoding(name: unknown): Encoding {
  const encoding = name === undefined ? "utf8" : findEncoding(name);
  if (!encoding) throw coded(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${String(name)}`);
  return encoding;
}
