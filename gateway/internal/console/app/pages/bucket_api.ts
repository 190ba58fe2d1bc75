import { api, path, query } from "../api";

/** A bucket, as the admin API describes it. */
export interface Bucket {
  name: string;
  owner: string;
  created: string;
  public: boolean;
  public_policy?: boolean;
  blocked?: boolean;
  website: boolean;
  url: string;
  script?: string;
  anonymous?: boolean;
  versioning?: "enabled" | "suspended";
}

/** An object, one version of it, or a delete marker. */
export interface StoredObject {
  key: string;
  size: number;
  etag: string;
  modified: string;
  content_type?: string;
  metadata?: Record<string, string>;
  version?: string;
  latest?: boolean;
  delete_marker?: boolean;
}

/** One page of a listing. It has a cursor if there are more. */
export interface Listing {
  objects: StoredObject[];
  prefixes: string[];
  cursor?: string;
}

/** Names an object, or with a version, that version. */
export interface Target {
  bucket: string;
  key: string;
  version?: string;
}

/** Returns the route of an object, or of an action on it. Keys go in the query, where browsers leave ".." alone. */
export function objectRoute({ bucket, key, version }: Target, action = ""): string {
  return path`/buckets/${bucket}/object` + action + query({ key, version });
}

/** Returns one page of a bucket's objects or versions. */
export function list(
  bucket: string,
  what: "objects" | "versions",
  parameters: Parameters<typeof query>[0],
  signal?: AbortSignal,
): Promise<Listing> {
  return api.get(path`/buckets/${bucket}/${what}` + query(parameters), signal);
}

/** Returns the folder that holds a key, with its slash. */
export function folderOf(key: string): string {
  return key.slice(0, key.lastIndexOf("/") + 1);
}

/** Returns a key without its folder, unless that is all there is. */
export function nameOf(key: string): string {
  return key.slice(folderOf(key).length) || key;
}
