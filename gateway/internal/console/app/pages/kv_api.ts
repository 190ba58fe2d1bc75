// KV is managed through Cloudflare's API, on the same port and with the same key.

import { path, query, send, sendJSON } from "../api";

const base = "/client/v4/accounts/-/storage/kv/namespaces";
const maxNamespaces = 1000; // that a store can have, so one page holds them all
const pageKeys = 100;

/** A KV namespace. */
export interface Namespace {
  id: string;
  title: string;
  owner: string;
}

/** What a listing says of a key. */
export interface ListedKey {
  name: string;
  expiration?: number;
  metadata?: unknown;
}

/** A value, and what is stored with it. */
export interface Pair {
  value: Blob;
  /** JSON, or "" for none. */
  metadata: string;
  /** In seconds since 1970. */
  expiration?: number;
  /** Absent until the pair is stored. */
  etag?: string;
}

function call<T>(method: string, route: string, body?: unknown, signal?: AbortSignal) {
  return sendJSON<{ result: T; result_info: { cursor: string } }>(method, base + route, body, signal);
}

/** Calls on namespaces and their pairs. */
export const kv = {
  namespaces: async (signal?: AbortSignal) =>
    (await call<Namespace[]>("GET", query({ per_page: maxNamespaces, order: "title" }), undefined, signal)).result,
  namespace: async (id: string, signal: AbortSignal) => (await call<Namespace>("GET", path`/${id}`, undefined, signal)).result,
  create: async (title: string) => (await call<Namespace>("POST", "", { title })).result,
  rename: (id: string, title: string) => call("PUT", path`/${id}`, { title }),
  remove: (id: string) => call("DELETE", path`/${id}`),
  delete: (id: string, key: string) => call("DELETE", path`/${id}/values/${key}`),

  /** Returns a page of keys, and the cursor of the next, or "". */
  async keys(id: string, prefix: string, cursor: string | undefined, signal: AbortSignal): Promise<[ListedKey[], string]> {
    const page = await call<ListedKey[]>("GET", path`/${id}/keys` + query({ prefix, cursor, limit: pageKeys }), undefined, signal);
    return [page.result, page.result_info.cursor];
  },

  /** Reads the value first, so that its ETag is stale if the metadata is of a later write. */
  async get(id: string, key: string): Promise<Pair> {
    const response = await send("GET", base + path`/${id}/values/${key}`);
    const value = await response.blob();
    const { result } = JSON.parse(await (await send("GET", base + path`/${id}/metadata/${key}`)).text(), keepDigits);
    return {
      value,
      metadata: result === null || result === undefined ? "" : JSON.stringify(result),
      expiration: Number(response.headers.get("expiration")) || undefined,
      etag: response.headers.get("etag")!,
    };
  },

  /** Stores a pair, and fails with status 412 if another write has come first. */
  async put(id: string, key: string, { value, metadata, expiration, etag }: Pair): Promise<void> {
    const body = new FormData();
    body.set("value", value);
    if (metadata) body.set("metadata", metadata);
    await send("PUT", base + path`/${id}/values/${key}` + query({ expiration }), {
      body,
      headers: etag ? { "if-match": etag } : { "if-none-match": "*" },
    });
  },
};

/** A reviver that spares numbers the rounding to a double, in browsers that can. */
function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown };
  return typeof value === "number" && rawJSON && context?.source ? rawJSON(context.source) : value;
}
