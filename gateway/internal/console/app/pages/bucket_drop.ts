import { type Child, button, describe, h, toast } from "../ui";

/** Takes a chosen file, and its path from where it was chosen. */
type Take = (file: File, name: string) => void;

/** Makes the button that opens the system's file chooser. */
export function filePicker(take: Take): Child {
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.onchange = () => {
    for (const file of picker.files ?? []) take(file, file.name);
    picker.value = ""; // so that the same file can be chosen again
  };
  return [picker, button("Upload", () => picker.click(), { kind: "primary", icon: "upload" })];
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
