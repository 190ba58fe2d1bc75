import { api } from "../api";
import { count, plural } from "../format";
import { ask, h, toast } from "../ui";
import { type Bucket, type Target, list, objectRoute } from "./bucket_api";

const atOnce = 4; // of the six connections that a browser opens to one origin

/** What to delete. With versions, the objects name theirs, and the folders lose all of them. */
export interface Selection {
  objects: Target[];
  folders: Target[];
  versions: boolean;
}

/** Asks, then deletes a selection, and returns how much of it went. Closing the dialog stops it. */
export async function remove(bucket: Bucket, selection: Selection): Promise<"none" | "some" | "all"> {
  const { objects, folders, versions } = selection;
  const progress = h("p", { class: "problem muted", role: "status" });
  let deleted = 0;

  async function removeEach(targets: Target[]): Promise<void> {
    for (let i = 0; i < targets.length; i += atOnce) {
      if (!progress.isConnected) throw new Error("Stopped.");
      const batch = targets.slice(i, i + atOnce).map((t) => api.delete(objectRoute(t)).then(() => deleted++));
      await Promise.allSettled(batch); // so that the count is true after a failure
      progress.textContent = `${count(deleted)} deleted`;
      await Promise.all(batch);
    }
  }

  async function action(): Promise<void> {
    await removeEach(objects);
    for (const folder of folders) {
      let cursor: string | undefined;
      do {
        const page = await list(bucket.name, versions ? "versions" : "objects", { prefix: folder.key, cursor });
        await removeEach(page.objects.map(({ key, version }) => ({ bucket: bucket.name, key, version: versions ? version : undefined })));
        cursor = page.cursor;
      } while (cursor);
    }
  }

  const forGood = versions || bucket.versioning !== "enabled";
  const consequence = forGood ? "This cannot be undone." : "The bucket keeps versions, so this can be undone.";
  const question = [h("p", null, `Delete ${subject(selection)}? `, consequence), progress];
  const done = await ask({ title: "Delete", submit: "Delete", danger: true, action }, question);
  if (deleted) toast(`${count(deleted)} deleted`);
  return done ? "all" : deleted ? "some" : "none";
}

function subject({ objects, folders, versions }: Selection): string {
  const noun = versions ? "version" : "object";
  const some = objects.length === 1 ? `${versions ? "this version of " : ""}“${objects[0].key}”` : plural(objects.length, noun);
  const within = `every ${noun} in ${folders.length === 1 ? `“${folders[0].key}”` : plural(folders.length, "folder")}`;
  return [objects.length && some, folders.length && within].filter(Boolean).join(" and ");
}
