import { bytes, count, when } from "../format";
import { type Child, type Column, type Icon, badge, button, fill, h, icon, input, table } from "../ui";
import type { Bucket, Listing, StoredObject, Target } from "./bucket_api";
import { remove } from "./object_delete";
import { download, share } from "./object_links";
import { preview } from "./object_preview";
import { showVersions } from "./object_versions";

/** The folder that a table shows. */
export interface View {
  bucket: Bucket;
  folder: string;
  writable: boolean;
  /** Whether each row is one version, so that acting on it acts on that version. */
  versions: boolean;
  address: (prefix: string) => string;
  changed: () => Promise<void>;
}

/** An object, or without one, a folder. */
interface Row {
  target: Target;
  name: string;
  object?: StoredObject;
  box: HTMLInputElement;
}

/** Lays out a page of folders and objects, with what can be done to each. */
export function objectTable(page: Listing, view: View): HTMLElement {
  const row = (key: string, object?: StoredObject): Row => {
    const name = key.slice(view.folder.length) || key;
    const target = { bucket: view.bucket.name, key, version: view.versions ? object?.version : undefined };
    return { target, name, object, box: input({ type: "checkbox", "aria-label": `Select ${name}` }) };
  };
  const rows = [...page.prefixes.map((p) => row(p)), ...page.objects.map((o) => row(o.key, o))];
  const columns: Column<Row>[] = [
    { title: "Name", kind: "main", cell: (r) => name(r, view) },
    { title: "Size", kind: "number", cell: (r) => r.object && !r.object.delete_marker && bytes(r.object.size) },
    { title: "Modified", wide: true, cell: (r) => r.object && when(r.object.modified) },
    { title: "Actions", kind: "actions", cell: (r) => actions(r, view, true) },
  ];
  if (!view.writable) return h("div", { class: "objects" }, table(columns, rows));

  const all = input({ type: "checkbox", "aria-label": "Select all on this page" });
  const bar = h("div", { class: "toolbar selection", hidden: true });
  const element = h("div", { class: "objects" }, table([{ title: "", cell: (r) => r.box }, ...columns], rows), bar);
  fill(element.querySelector("th")!, all);
  element.onchange = (event) => {
    if (event.target === all) for (const r of rows) r.box.checked = all.checked;
    const chosen = rows.filter((r) => r.box.checked);
    all.checked = chosen.length === rows.length;
    all.indeterminate = chosen.length > 0 && !all.checked;
    bar.hidden = !chosen.length;
    fill(
      bar,
      `${count(chosen.length)} selected`,
      button("Delete selected", () => removeRows(chosen, view), { kind: "danger", icon: "trash" }),
    );
  };
  return element;
}

function name(row: Row, view: View): Child {
  const { object, target } = row;
  if (!object) return h("a", { class: "name", href: view.address(target.key) }, icon("folder"), row.name);
  if (object.delete_marker) {
    const open = () => showVersions(view.bucket, target.key, view.writable, view.changed);
    return [h("button", { class: "name", onclick: open }, icon("trash"), row.name), badge("Delete marker", "bad")];
  }
  const open = () => preview(target, actions(row, view, false));
  return [h("button", { class: "name", onclick: open }, icon("file"), row.name), view.versions && !object.latest && badge("Old version")];
}

function actions(row: Row, view: View, compact: boolean): Child {
  const { object, target } = row;
  const action = (label: string, symbol: Icon, run: () => unknown, full = `${label} ${row.name}`) =>
    button(compact ? full : label, run, { icon: symbol, iconOnly: compact });
  const versions = () => showVersions(view.bucket, target.key, view.writable, view.changed);
  return [
    object &&
      !object.delete_marker && [
        action("Download", "download", () => download(target, object.size)),
        action("Share", "link", () => share(target)),
      ],
    object && view.bucket.versioning && action("Versions", "history", versions, `Versions of ${row.name}`),
    view.writable && action("Delete", "trash", () => removeRows([row], view)),
  ];
}

async function removeRows(rows: Row[], view: View): Promise<void> {
  const targets = (folders: boolean) => rows.filter((r) => !r.object === folders).map((r) => r.target);
  const outcome = await remove(view.bucket, { objects: targets(false), folders: targets(true), versions: view.versions });
  if (outcome === "all") document.querySelector("dialog")?.close(); // the object's preview
  if (outcome !== "none") await view.changed();
}
