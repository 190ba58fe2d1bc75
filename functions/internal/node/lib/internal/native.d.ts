// What native.go provides.

export type Bytes = ArrayBufferView | ArrayBuffer;
export type Encoding = "utf8" | "utf16le" | "latin1" | "ascii" | "hex" | "base64" | "base64url";

/** Files that are too seldom needed to import, which would compile them at once. */
interface LateFiles {
  "internal/inspect": typeof import("./inspect");
  "internal/equal": typeof import("./equal");
  "internal/emitter": typeof import("./emitter");
  "internal/buffer": typeof import("./buffer");
  "timers/promises": typeof import("../timers/promises");
}
export function load<File extends keyof LateFiles>(file: File): LateFiles[File];
export function builtinModule(name: string): unknown;
/** The Web's functions, even where the globals are those of node:timers. */
export function webTimers(): Pick<typeof globalThis, "setTimeout" | "setInterval" | "clearTimeout">;
export function variables(): [name: string, value: string][];

/** The context follows the code through await, then and timers. */
export type Context = ReadonlyMap<object, unknown> | undefined;
export function getContext(): Context;
export function setContext(context: Context): void;

/** The engine's name for a kind of object, such as "Date" or "Proxy"; "" for a primitive. */
export function classOf(value: unknown): string;
export function promiseState(promise: unknown): [state: "pending" | "fulfilled" | "rejected", result?: unknown];

export function encode(text: string, encoding: Encoding): ArrayBuffer;
export function byteLength(text: string, encoding: Encoding): number;
/** Writes as many whole characters as fit, and counts their bytes. */
export function write(text: string, encoding: Encoding, target: Bytes): number;
export function decode(data: Bytes, encoding: Encoding): string;
export function isEncoded(data: Bytes, encoding: "utf8" | "ascii"): boolean;
export function compare(a: Bytes, b: Bytes): number;
export function search(data: Bytes, wanted: Bytes, last: boolean): number;
export function swap(data: Bytes, wordSize: number): void;

export interface Hasher {
  update(data: Bytes | string, encoding?: Encoding): void;
  digest(): ArrayBuffer;
  digest(encoding: Encoding): string;
  copy(): Hasher;
}
export function newHasher(hash: string, hmacKey?: Bytes): Hasher;
export function hashNames(): string[];
export function pbkdf2(hash: string, length: number, password: Bytes, salt: Bytes, iterations: number): ArrayBuffer;
export function hkdf(hash: string, length: number, secret: Bytes, salt: Bytes, info: Bytes): ArrayBuffer;
export function fillRandom(target: Bytes): void;
export function secretsEqual(a: Bytes, b: Bytes): boolean;
