import { ApiError } from "../api";
import { bytes } from "../format";
import { refresh } from "../router";
import { ask, button, field, h, input, notice, save, show, toast } from "../ui";
import { type Pair, kv } from "./kv_api";

const maxTextBytes = 1 << 20; // a textarea is slow with more

/** Asks for a new pair. */
export function addPair(id: string): Promise<void> {
  return edit(id, "", { value: new Blob(), metadata: "" }, false);
}

/** Shows a pair, to be changed if the key may. */
export async function openPair(id: string, key: string, readOnly: boolean): Promise<void> {
  return edit(id, key, await kv.get(id, key), readOnly);
}

async function edit(id: string, key: string, pair: Pair, readOnly: boolean): Promise<void> {
  const original = await asText(pair.value);
  const name = input({ class: "mono", required: true, value: key, readOnly: !!key });
  const text = h("textarea", { class: "mono", rows: 10, spellcheck: false, value: original ?? "", readOnly });
  const file = input({ type: "file", onchange: () => (text.disabled = !!file.files?.length) });
  const metadata = input({ class: "mono", value: pair.metadata, readOnly });
  const expires = input({ type: "datetime-local", step: "1", value: pair.expiration ? localTime(pair.expiration) : "", readOnly });
  const shown = { text: text.value, expires: expires.value };
  const download = button(`Download (${bytes(pair.value.size)})`, () => save(pair.value, key), { icon: "download" });
  const fields = [
    field("Key", name),
    original === undefined ? notice("accent", "This value is not text, or is too long to edit here.") : field("Value", text),
    !!key && h("div", { class: "row" }, download),
    !readOnly && field("Or take it from a file", file),
    h("div", { class: "columns" }, field("Metadata", metadata, "JSON, optional."), field("Expires", expires, "Empty for never.")),
  ];
  if (readOnly) return void show({ title: "Key and value", wide: true }, fields);

  // What was not touched is stored exactly as it was read.
  const typed = () => new Blob([original?.includes("\r\n") ? text.value.replaceAll("\n", "\r\n") : text.value]);
  const action = () =>
    put(id, key || name.value, {
      value: file.files?.[0] ?? (text.value === shown.text ? pair.value : typed()),
      metadata: metadata.value.trim(),
      expiration: expires.value === shown.expires ? pair.expiration : new Date(expires.value).getTime() / 1000 || undefined,
      etag: pair.etag,
    });
  if (!(await ask({ title: key ? "Edit a key" : "Add a key", submit: "Save", wide: true, action }, fields))) return;
  toast("Saved the key");
  refresh();
}

async function put(id: string, key: string, pair: Pair): Promise<void> {
  if (key === "." || key === "..") throw new Error("A key cannot be . or .."); // which a browser would take for a step in the path
  await kv.put(id, key, pair).catch((error) => {
    if (!(error instanceof ApiError && error.status === 412)) throw error;
    throw new Error(pair.etag ? "The key was changed or deleted after you opened it. Nothing was saved." : "That key exists already.");
  });
}

/** Returns a value as text, unless it is too long or is not UTF-8. */
async function asText(value: Blob): Promise<string | undefined> {
  if (value.size > maxTextBytes) return;
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await value.arrayBuffer());
    return text.includes("\0") ? undefined : text;
  } catch {
    return;
  }
}

/** Words a moment as a datetime-local input has it. */
function localTime(seconds: number): string {
  const offsetMinutes = new Date(seconds * 1000).getTimezoneOffset();
  return new Date((seconds - offsetMinutes * 60) * 1000).toISOString().slice(0, 19);
}
