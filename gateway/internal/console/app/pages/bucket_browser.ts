// A bucket is read one page at a time, from a cursor, so its size does not
// matter. A search is a longer prefix.

import { plural } from "../format";
import { type Visit, go, href } from "../router";
import { type Child, ask, button, card, checkbox, empty, failure, field, fill, h, input, searchBox } from "../ui";
import { type Bucket, type Listing, folderOf, list } from "./bucket_api";
import { acceptDrops, pickers } from "./bucket_drop";
import { objectTable } from "./bucket_table";
import { uploads } from "./bucket_uploads";

const pageRows = 100;

/** Shows the folder that the address's prefix names. What follows its last slash is the search. */
export async function browser(bucket: Bucket, { query, signal, me }: Visit): Promise<{ actions: Child; content: Child }> {
  let prefix = query.get("prefix") ?? "";
  const folder = folderOf(prefix);
  const writable = !me.read_only;
  const versions = input({ type: "checkbox", checked: query.has("versions") });
  const address = (prefix: string) => href(["buckets", bucket.name], { prefix, versions: versions.checked ? "all" : "" });
  const found = h("div");
  let cursors: string[] = []; // that led to this page
  let reading = new AbortController();

  async function read(): Promise<void> {
    reading.abort();
    const wanted = AbortSignal.any([signal, (reading = new AbortController()).signal]);
    try {
      const parameters = { prefix, delimiter: "/", limit: pageRows, cursor: cursors.at(-1) };
      const page = await list(bucket.name, versions.checked ? "versions" : "objects", parameters, wanted);
      const view = { bucket, folder, writable, versions: versions.checked, address, changed: read };
      const rows = page.objects.length + page.prefixes.length;
      fill(
        found,
        rows ? objectTable(page, view) : nothing(prefix, writable),
        (rows > 0 || cursors.length > 0) && pager(page, cursors, turn),
      );
    } catch (error) {
      if (!wanted.aborted) fill(found, failure(error, read));
    }
    if (!wanted.aborted && document.activeElement === document.body) found.closest("main")?.focus({ preventScroll: true });
  }

  async function turn(to: string[]): Promise<void> {
    cursors = to;
    await read();
    scrollTo(0, 0);
  }

  function search(text: string): Promise<void> {
    prefix = folder + text;
    history.replaceState(null, "", address(prefix));
    return turn([]);
  }

  versions.onchange = () => search(prefix.slice(folder.length));
  const toolbar = h(
    "div",
    { class: "toolbar" },
    trail(bucket.name, folder, address),
    searchBox("Search by prefix", prefix.slice(folder.length), search),
    bucket.versioning && checkbox("Show versions", versions),
  );
  const content = card({ flush: true }, toolbar, found);
  await read();
  if (!writable) return { actions: null, content };

  uploads.addEventListener("stored", read, { signal });
  const upload = (file: File, name: string) => uploads.add({ bucket: bucket.name, key: folder + name }, file);
  acceptDrops(content, signal, upload);
  const newFolder = button("New folder", () => openFolder((name) => address(`${folder}${name}/`)), { icon: "folder" });
  return { actions: [newFolder, pickers(upload)], content };
}

function trail(bucket: string, folder: string, address: (prefix: string) => string): HTMLElement {
  const names = folder.split("/").slice(0, -1);
  const links = [bucket, ...names].map((name, depth) => {
    const prefix = names
      .slice(0, depth)
      .map((n) => n + "/")
      .join("");
    // The address is made anew on a click, since "Show versions" is part of it.
    const a = h("a", { href: address(prefix), "aria-current": prefix === folder ? "location" : undefined }, name || "(no name)");
    a.onclick = () => void (a.href = address(prefix));
    return a;
  });
  return h("nav", { class: "crumbs", "aria-label": "Folder" }, links);
}

function nothing(prefix: string, writable: boolean): HTMLElement {
  if (prefix !== folderOf(prefix)) return empty("search", "No matches", `No key starts with “${prefix}”. Case matters.`);
  return empty("upload", "Nothing here yet", writable && "Drop files or folders on this page to upload them.");
}

function pager(page: Listing, cursors: string[], turn: (cursors: string[]) => Promise<void>): HTMLElement {
  const paged = cursors.length > 0 || !!page.cursor;
  const parts = [
    paged && `Page ${cursors.length + 1}`,
    page.prefixes.length && plural(page.prefixes.length, "folder"),
    page.objects.length && plural(page.objects.length, "object"),
  ];
  return h(
    "div",
    { class: "row pager" },
    h("small", { role: "status" }, parts.filter(Boolean).join(" · ")),
    paged &&
      h(
        "div",
        { class: "row" },
        button("Previous", () => turn(cursors.slice(0, -1)), { disabled: !cursors.length }),
        button("Next", () => turn([...cursors, page.cursor!]), { disabled: !page.cursor }),
      ),
  );
}

async function openFolder(address: (name: string) => string): Promise<void> {
  const name = input({ required: true, pattern: ".*[^\\/].*" });
  const question = field("Name", name, "A folder is a prefix of keys, so it exists once it holds an object.");
  if (await ask({ title: "New folder", submit: "Open", action() {} }, question)) go(address(name.value.replace(/^\/+|\/+$/g, "")));
}
