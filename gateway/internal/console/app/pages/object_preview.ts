// A blob: URL has the console's origin, so its type decides whether a stored
// file could run here. Only the types below are ever put on a blob, and none of
// them is a document. All else, HTML and SVG included, is shown as text.

import { api, prefix, send } from "../api";
import { bytes, count, when } from "../format";
import { type Child, empty, facts, h, load, show } from "../ui";
import { type StoredObject, type Target, nameOf, objectRoute } from "./bucket_api";

const maxMediaBytes = 32 << 20; // held in memory
const maxTextBytes = 256 << 10;

const mediaTypes = new Map([
  ["avif", "image/avif"],
  ["bmp", "image/bmp"],
  ["gif", "image/gif"],
  ["ico", "image/x-icon"],
  ["jpeg", "image/jpeg"],
  ["jpg", "image/jpeg"],
  ["png", "image/png"],
  ["webp", "image/webp"],
  ["mov", "video/quicktime"],
  ["mp4", "video/mp4"],
  ["webm", "video/webm"],
  ["flac", "audio/flac"],
  ["m4a", "audio/mp4"],
  ["mp3", "audio/mpeg"],
  ["ogg", "audio/ogg"],
  ["wav", "audio/wav"],
]);

/** Opens a dialog with an object's content, its details and some actions. */
export function preview(target: Target, actions: Child): void {
  const closed = new AbortController();
  const content = load(async () => {
    const object = await api.get<StoredObject>(objectRoute(target, "/info"), closed.signal);
    return [load(() => render(target, object, closed.signal)), details(object)];
  });
  const dialog = show({ title: nameOf(target.key), wide: true }, content, h("footer", { class: "row" }, actions));
  dialog.addEventListener("close", () => closed.abort());
}

function details(o: StoredObject): HTMLElement {
  const rows: [string, Child][] = [
    ["Key", o.key],
    ["Size", o.size < 1024 ? bytes(o.size) : `${bytes(o.size)} (${count(o.size)} bytes)`],
    ["Type", o.content_type],
    ["Modified", when(o.modified)],
    ["ETag", h("code", null, o.etag)],
    ["Version", o.version && h("code", null, o.version)],
    ...Object.entries(o.metadata ?? {}).map(([name, value]): [string, Child] => [`x-amz-meta-${name}`, value]),
  ];
  return facts(rows.filter(([, value]) => value));
}

async function render(target: Target, object: StoredObject, signal: AbortSignal): Promise<Child> {
  if (object.size === 0) return none("The object is empty.");
  const read = (headers = {}) => send("GET", prefix + objectRoute(target), { signal, headers });
  const type = mediaType(object);
  if (!type) return text(await (await read({ range: `bytes=0-${maxTextBytes - 1}` })).blob(), object.size);
  if (object.size > maxMediaBytes) return none(`It is over ${bytes(maxMediaBytes)}. Download it, or open a share link.`);

  const src = URL.createObjectURL(new Blob([await (await read()).blob()], { type }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(src));
  const media = type.startsWith("image/")
    ? h("img", { class: "preview", src, alt: object.key })
    : h(type.startsWith("video/") ? "video" : "audio", { class: "preview", src, controls: true });
  media.onerror = () => media.replaceWith(none(`The browser cannot read it as ${type}.`));
  return media;
}

function mediaType({ key, content_type }: StoredObject): string | undefined {
  const stored = content_type?.split(";")[0].trim().toLowerCase();
  return [...mediaTypes.values()].find((type) => type === stored) ?? mediaTypes.get(key.slice(key.lastIndexOf(".") + 1).toLowerCase());
}

async function text(start: Blob, size: number): Promise<Child> {
  const content = await start.slice(0, maxTextBytes).text();
  if (/[\0-\x06\x0e-\x1a]/.test(content)) return none("It is not text, a picture, video or sound.");
  return [
    h("pre", { class: "code", tabIndex: 0 }, content),
    size > maxTextBytes && h("small", null, `These are the first ${bytes(maxTextBytes)}.`),
  ];
}

function none(reason: string): HTMLElement {
  return empty("file", "No preview", reason);
}
