import { api } from "../api";
import { bytes, when } from "../format";
import { type Child, badge, button, empty, h, load, show, table, toast } from "../ui";
import { type Bucket, type StoredObject, list, nameOf, objectRoute } from "./bucket_api";
import { remove } from "./object_delete";
import { download } from "./object_links";

/** Opens a dialog with the versions of a key, newest first. */
export function showVersions(bucket: Bucket, key: string, writable: boolean, changed: () => Promise<void>): void {
  const turn = (cursor?: string) => shown.replaceWith((shown = load(() => page(cursor))));

  function actions(v: StoredObject): Child {
    const target = { bucket: bucket.name, key, version: v.version };
    const restore = async () => {
      await api.post(objectRoute(target, "/restore"));
      toast("Restored as the newest version");
      turn();
      await changed();
    };
    const discard = async () => {
      if ((await remove(bucket, { objects: [target], folders: [], versions: true })) === "none") return;
      turn();
      await changed();
    };
    return [
      writable && !v.latest && !v.delete_marker && button("Restore this version", restore, { icon: "history", iconOnly: true }),
      !v.delete_marker && button("Download this version", () => download(target, v.size), { icon: "download", iconOnly: true }),
      writable && button("Delete this version", discard, { icon: "trash", iconOnly: true }),
    ];
  }

  async function page(from?: string): Promise<Child> {
    const { objects, cursor } = await list(bucket.name, "versions", { key, cursor: from });
    if (!objects.length) return empty("history", "No versions", "Nothing is left of this object.");
    return [
      table(
        [
          { title: "Written", kind: "main", cell: (v) => [when(v.modified), " ", v.latest && badge("Current", "accent")] },
          { title: "Version", wide: true, cell: (v) => h("code", null, v.version) },
          { title: "Size", kind: "number", cell: (v) => (v.delete_marker ? badge("Delete marker", "bad") : bytes(v.size)) },
          { title: "Actions", kind: "actions", cell: actions },
        ],
        objects,
      ),
      !!(from || cursor) &&
        h(
          "footer",
          { class: "row" },
          button("Newest", () => turn(), { disabled: !from }),
          button("Older", () => turn(cursor), { disabled: !cursor }),
        ),
    ];
  }

  let shown = load(page);
  show({ title: `Versions of ${nameOf(key)}`, wide: true }, shown);
}
