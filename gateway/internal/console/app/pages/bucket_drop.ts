import { type Child, button, describe, h, toast } from "../ui";

/** Takes a chosen file, and its path from where it was chosen. */
type Take = (file: File, name: string) => void;

/** Makes the buttons that open the system's chooser, for a folder and for files. */
export function pickers(take: Take): Child {
  const picker = (webkitdirectory: boolean) => {
    const box = h("input", { type: "file", multiple: true, hidden: true, webkitdirectory });
    box.onchange = () => {
      for (const file of box.files ?? []) take(file, file.webkitRelativePath || file.name);
      box.value = ""; // so that the same file can be chosen again
    };
    return box;
  };
  const [files, folder] = [picker(false), picker(true)];
  const wholeFolder = button("Upload folder", () => folder.click());
  wholeFolder.classList.add("wide");
  return [files, folder, wholeFolder, button("Upload", () => files.click(), { kind: "primary", icon: "upload" })];
}

/** Until the signal, takes files and folders dropped anywhere on the page, and lights up zone meanwhile. */
export function acceptDrops(zone: HTMLElement, signal: AbortSignal, take: Take): void {
  const over = (yes = false) => zone.classList.toggle("over", yes);
  const drop = (event: DragEvent) => {
    over(false);
    // The items are gone once this handler returns, so nothing is awaited.
    for (const item of event.dataTransfer?.items ?? []) {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      if (entry?.isDirectory) void walk(entry, take);
      else if (file) take(file, file.name);
    }
  };
  zone.classList.add("drop");
  addEventListener("dragover", (event) => over(event.dataTransfer?.types.includes("Files")), { signal });
  addEventListener("dragleave", (event) => event.relatedTarget || over(false), { signal });
  addEventListener("drop", drop, { signal });
}

async function walk(entry: FileSystemEntry, take: Take): Promise<void> {
  const name = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return take(await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)), name);
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    for (;;) {
      const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
      if (!batch.length) return;
      for (const child of batch) await walk(child, take);
    }
  } catch (error) {
    toast(`${name} was not uploaded: ${describe(error)}`, "bad");
  }
}
