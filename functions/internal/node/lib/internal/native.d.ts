// What native.go provides.

export type Bytes = ArrayBufferView | ArrayBuffer;
export type Encoding = "utf8" | "utf16le" | "latin1" | "ascii" | "hex" | "base64" | "base64url";

/** Files that are too seldom needed to import, which would compile them at once. */
interface LateFiles {
  "internal/inspect": typeof import("./inspect");
  "internal/equal": typeof import("./equal");
  "internal/emitter": typeof import("./emitter");
  "internal/buffer": typeof import("./buffer");
  "internal/socket": typeof import("./socket");
  "internal/secure-socket": typeof import("./secure-socket");
  "internal/stream/readable": typeof import("./stream/readable");
  "internal/stream/writable": typeof import("./stream/writable");
  "internal/stream/duplex": typeof import("./stream/duplex");
  "internal/stream/finished": typeof import("./stream/finished");
  "internal/stream/iterate": typeof import("./stream/iterate");
  "internal/stream/operators": typeof import("./stream/operators");
  "internal/stream/pipeline": typeof import("./stream/pipeline");
  "internal/stream/web": typeof import("./stream/web");
  "stream/promises": typeof import("../stream/promises");
  string_decoder: typeof import("../string_decoder");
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

/** A TCP socket that the server holds. It takes one read and one write at a time. */
export interface Connection {
  opened(): Promise<Session>;
  read(): Promise<[data: ArrayBuffer, last: boolean]>;
  write(data: Bytes | undefined, last: boolean): Promise<void>;
  /** Returns the connection that takes this one's place. */
  secure(serverName: string, ca: string, cert: string, key: string, protocols: string, tolerant: boolean): Connection;
  close(): void;
}
/** What TLS agreed. It is empty for a plain connection. */
export interface Session {
  version: string;
  cipher: string;
  protocol: string;
  certificate: ArrayBuffer;
  distrust: string;
}
export function dial(host: string, port: number): Connection;
export function resolve(host: string): Promise<string[]>;
