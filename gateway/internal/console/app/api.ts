import { signOut, token } from "./session";

/** Starts every path of ledge's own API. */
export const prefix = "/ledge/v1";

/** A refusal in the server's words. The status is 0 if there was no answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** A template tag that encodes each value as one segment of a path. */
export function path(parts: TemplateStringsArray, ...names: (string | number)[]): string {
  return String.raw(parts, ...names.map(encodeURIComponent));
}

/** Makes a query string of the parameters that are not empty. */
export function query(parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== "");
  return given.length ? "?" + given.map(([name, value]) => `${name}=${encodeURIComponent(value!)}`).join("&") : "";
}

/** Makes a request of the admin port with the signed-in key, and throws unless it succeeds. */
export async function send(method: string, url: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (!headers.has("authorization")) headers.set("authorization", `Bearer ${token()}`);
  const response = await fetch(url, { ...init, method, headers, credentials: "omit", cache: "no-store", redirect: "error" }).catch(
    (error) => {
      throw init.signal?.aborted ? error : new ApiError(0, "The server cannot be reached.");
    },
  );
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

interface UploadOptions {
  headers: Record<string, string>;
  signal: AbortSignal;
  progress: (sent: number) => void;
}

/** Puts a file at a route of ledge's own API, reporting the bytes sent, which fetch cannot do. */
export function upload(route: string, file: Blob, { headers, signal, progress }: UploadOptions): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", prefix + route);
    request.setRequestHeader("authorization", `Bearer ${token()}`);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => progress(event.loaded);
    request.onload = () => (request.status < 300 ? resolve() : reject(refusal(request.status, request.responseText)));
    request.onerror = () => reject(new ApiError(0, "The connection was lost, or the file could not be read."));
    request.onabort = () => reject(signal.reason);
    const abort = () => request.abort();
    signal.addEventListener("abort", abort);
    request.onloadend = () => signal.removeEventListener("abort", abort);
    request.send(file);
  });
}

function refusal(status: number, body: string): ApiError {
  if (status === 401 && token()) void checkKey();
  let message: string | undefined;
  try {
    const answer = JSON.parse(body);
    message = answer.error ?? answer.errors[0].message; // ledge's API, or Cloudflare's
  } catch {
    // A proxy or a script answered.
  }
  return new ApiError(status, message || `The server answered with status ${status}.`);
}

// A 401 can mean that the key was revoked or has expired, or be a bucket's script speaking.
async function checkKey(): Promise<void> {
  const response = await fetch(prefix + "/whoami", { headers: { authorization: `Bearer ${token()}` } }).catch(() => null);
  if (response?.status === 401) signOut();
}

/** Is send with a body, if any, and an answer in JSON. */
export async function sendJSON<T>(method: string, url: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  const content = body === undefined ? {} : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  return (await send(method, url, { ...content, signal })).json();
}

/** Calls ledge's own API, in JSON. */
export const api = {
  get: <T>(route: string, signal?: AbortSignal) => sendJSON<T>("GET", prefix + route, undefined, signal),
  post: <T>(route: string, body?: unknown) => sendJSON<T>("POST", prefix + route, body),
  put: <T>(route: string, body?: unknown) => sendJSON<T>("PUT", prefix + route, body),
  delete: <T>(route: string) => sendJSON<T>("DELETE", prefix + route),
};
