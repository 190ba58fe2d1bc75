// Types for KV and R2 bindings. Copy this file into a project, unless it already
// has Cloudflare's own declarations, which fit too.

type BindingValue = string | ArrayBuffer | ArrayBufferView | Blob | ReadableStream;

/** What each type of KV read gives. */
interface KVTypes<Json> {
  text: string;
  json: Json;
  arrayBuffer: ArrayBuffer;
  stream: ReadableStream;
}
type KVType = keyof KVTypes<unknown>;
type KVRead<Type> = Type | { type?: Type; cacheTtl?: number };

interface KVEntry<Value, Metadata> {
  value: Value | null;
  metadata: Metadata | null;
}

type KVPage<Metadata> = {
  keys: { name: string; expiration?: number; metadata?: Metadata }[];
} & ({ list_complete: true } | { list_complete: false; cursor: string });

interface KVNamespace {
  get(key: string, options?: KVRead<"text">): Promise<string | null>;
  get<Json = unknown>(key: string, options: KVRead<"json">): Promise<Json | null>;
  get<Type extends KVType>(key: string, options: KVRead<Type>): Promise<KVTypes<unknown>[Type] | null>;
  get(keys: string[], options?: KVRead<"text">): Promise<Map<string, string | null>>;
  get<Json = unknown>(keys: string[], options: KVRead<"json">): Promise<Map<string, Json | null>>;
  getWithMetadata<Metadata = unknown>(key: string, options?: KVRead<"text">): Promise<KVEntry<string, Metadata>>;
  getWithMetadata<Json = unknown, Metadata = unknown>(key: string, options: KVRead<"json">): Promise<KVEntry<Json, Metadata>>;
  getWithMetadata<Type extends KVType>(key: string, options: KVRead<Type>): Promise<KVEntry<KVTypes<unknown>[Type], unknown>>;
  getWithMetadata<Type extends "text" | "json" = "text">(
    keys: string[],
    options?: KVRead<Type>,
  ): Promise<Map<string, KVEntry<KVTypes<unknown>[Type], unknown> | null>>;
  /** `expiration` is in seconds since 1970, and `expirationTtl` in seconds from now. */
  put(key: string, value: BindingValue, options?: { expiration?: number; expirationTtl?: number; metadata?: unknown }): Promise<void>;
  delete(key: string): Promise<void>;
  list<Metadata = unknown>(options?: { prefix?: string; limit?: number; cursor?: string }): Promise<KVPage<Metadata>>;
}

type R2Range = { offset?: number; length?: number } | { suffix: number };
type R2Checksums<Sum> = Partial<Record<"md5" | "sha1" | "sha256" | "sha384" | "sha512", Sum>>;

interface R2Conditional {
  etagMatches?: string;
  etagDoesNotMatch?: string;
  uploadedBefore?: Date;
  uploadedAfter?: Date;
  secondsGranularity?: boolean;
}

interface R2Encryption {
  /** 32 bytes, or 64 hex digits. */
  ssecKey?: ArrayBuffer | string;
}

interface R2HTTPMetadata {
  contentType?: string;
  contentLanguage?: string;
  contentDisposition?: string;
  contentEncoding?: string;
  cacheControl?: string;
  cacheExpiry?: Date;
}

interface R2Object {
  readonly key: string;
  readonly version: string;
  readonly size: number;
  readonly etag: string;
  /** The ETag in quotes, for a header. */
  readonly httpEtag: string;
  readonly uploaded: Date;
  readonly storageClass: string;
  readonly checksums: R2Checksums<ArrayBuffer> & { toJSON(): R2Checksums<string> };
  readonly httpMetadata?: R2HTTPMetadata;
  readonly customMetadata?: Record<string, string>;
  readonly range?: R2Range;
  readonly ssecKeyMd5?: string;
  writeHttpMetadata(headers: Headers): void;
}

interface R2ObjectBody extends R2Object {
  readonly body: ReadableStream;
  readonly bodyUsed: boolean;
  text(): Promise<string>;
  json<Json = unknown>(): Promise<Json>;
  arrayBuffer(): Promise<ArrayBuffer>;
  bytes(): Promise<Uint8Array>;
  blob(): Promise<Blob>;
}

interface R2Metadata extends R2Encryption {
  httpMetadata?: R2HTTPMetadata | Headers;
  customMetadata?: Record<string, string>;
}
type R2GetOptions = R2Encryption & { range?: R2Range | Headers };
type R2PutOptions = R2Metadata & R2Checksums<ArrayBuffer | ArrayBufferView | string>;

interface R2ListOptions {
  prefix?: string;
  delimiter?: string;
  startAfter?: string;
  cursor?: string;
  limit?: number;
  include?: ("httpMetadata" | "customMetadata")[];
}

type R2Objects = {
  objects: R2Object[];
  delimitedPrefixes: string[];
} & ({ truncated: false } | { truncated: true; cursor: string });

interface R2UploadedPart {
  partNumber: number;
  etag: string;
}

interface R2MultipartUpload {
  readonly key: string;
  readonly uploadId: string;
  uploadPart(partNumber: number, value: BindingValue, options?: R2Encryption): Promise<R2UploadedPart>;
  complete(parts: R2UploadedPart[]): Promise<R2Object>;
  abort(): Promise<void>;
}

interface R2Bucket {
  head(key: string): Promise<R2Object | null>;
  /** Gives an object with no body if the condition fails. */
  get(key: string, options: R2GetOptions & { onlyIf: R2Conditional | Headers }): Promise<R2ObjectBody | R2Object | null>;
  get(key: string, options?: R2GetOptions): Promise<R2ObjectBody | null>;
  /** Gives null if the condition fails. */
  put(key: string, value: BindingValue | null, options: R2PutOptions & { onlyIf: R2Conditional | Headers }): Promise<R2Object | null>;
  put(key: string, value: BindingValue | null, options?: R2PutOptions): Promise<R2Object>;
  delete(keys: string | string[]): Promise<void>;
  list(options?: R2ListOptions): Promise<R2Objects>;
  createMultipartUpload(key: string, options?: R2Metadata): Promise<R2MultipartUpload>;
  resumeMultipartUpload(key: string, uploadId: string): R2MultipartUpload;
}
