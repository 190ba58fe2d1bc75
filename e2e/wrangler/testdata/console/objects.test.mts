import assert from "node:assert/strict";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import type { Page } from "playwright-core";
import { signIn } from "./browser.mts";
import { admin, agree, anonymously, follow, press, scenario, see, store, visit } from "./scenario.mts";

const PIXEL = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");
const LARGE = 16 << 20; // more than the sockets hold, so a refusal comes while the browser is sending

const scratch = await mkdtemp(join(tmpdir(), "console-"));
after(() => rm(scratch, { recursive: true }));

const read = async (bucket: string, key: string) => (await admin("GET", `/buckets/${bucket}/object?key=${key}`)).text();
const choose = (page: Page, path: string) => page.locator("input[type=file]").first().setInputFiles(path);

async function enter(page: Page, bucket: string): Promise<void> {
  await signIn(page);
  await visit(page, `/buckets/${bucket}`);
  await page.getByRole("heading", { name: bucket }).waitFor();
}

/** Drags from the disk as the system does, which unlike a synthetic event can carry a folder. */
async function drop(page: Page, ...files: string[]): Promise<void> {
  const browser = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: 700, y: 300, data: { items: [], files, dragOperationsMask: 1 } });
  }
}

scenario("a dropped folder is uploaded, and replaces nothing unasked", async (page) => {
  const [album, large] = [join(scratch, "album"), join(scratch, "large.bin")];
  await mkdir(join(album, "deep"), { recursive: true });
  await writeFile(join(album, "deep", "note é.txt"), "noted");
  await writeFile(join(album, "pixel.gif"), PIXEL);
  await writeFile(large, Buffer.alloc(LARGE, "x"));
  await admin("POST", "/buckets", { name: "drops" });
  await store("drops", "large.bin", "older");
  await enter(page, "drops");

  await drop(page, album, large);
  await see(page, "1 not uploaded");
  await see(page, "already exists");
  assert.equal(await read("drops", "large.bin"), "older");
  await press(page, "Replace");
  await see(page, "Uploaded 3 files");
  assert.equal(await page.getByRole("progressbar").getAttribute("value"), "1");
  assert.equal((await read("drops", "large.bin")).length, LARGE);
  assert.equal(await read("drops", "album/deep/note é.txt"), "noted");

  await follow(page, "album/");
  await press(page, "pixel.gif");
  await page.getByRole("img", { name: "album/pixel.gif" }).evaluate((picture: HTMLImageElement) => picture.decode());
  await agree(page, "Close");
  await page.locator("input[webkitdirectory]").setInputFiles(album);
  await see(page, "Uploaded 2 files");
  assert.equal(await read("drops", "album/album/deep/note é.txt"), "noted");

  await follow(page, "Settings");
  await page.getByLabel("Size limit").fill("1");
  await page.getByLabel("Unit").selectOption("KiB");
  await press(page, "Save quota");
  await see(page, "of 1 KiB");
  await visit(page, "/buckets/drops?prefix=over/");
  await see(page, "Nothing here yet");
  await choose(page, large);
  await see(page.getByRole("region", { name: "Uploads" }), /quota/i);
});

scenario("objects are paged, found by prefix and deleted by folder", async (page) => {
  await admin("POST", "/buckets", { name: "many" });
  await Promise.all(Array.from({ length: 105 }, (_, i) => store("many", `n${100 + i}`, "")));
  await Promise.all(["old/a", "old/b/c", "older"].map((key) => store("many", key, "")));
  await enter(page, "many");
  await see(page, "Page 1 · 100 objects");
  await press(page, "Next");
  await see(page, "Page 2 · 1 folder · 6 objects");

  await page.keyboard.press("/");
  await page.keyboard.type("old");
  await see(page, /^1 folder · 1 object$/);
  await page.getByLabel("Select old/").check();
  await press(page, "Delete selected");
  await agree(page, "Delete");
  await see(page, /^1 object$/);
  const { objects } = await (await admin("GET", "/buckets/many/objects?prefix=old")).json();
  assert.deepEqual(
    objects.map(({ key }: { key: string }) => key),
    ["older"],
  );
});

scenario("a deleted page is restored from its versions, and served as a site", async (page) => {
  await admin("POST", "/buckets", { name: "kept" });
  await enter(page, "kept");
  await follow(page, "Settings");
  await page.getByLabel("Use these website settings").check();
  await page.getByLabel("Index document").fill("home.txt");
  await press(page, "Save website");
  await see(page.locator(".heading"), "Website");
  await press(page, "Enable versioning");
  await see(page, "Versioned");
  await store("kept", "home.txt", "first");
  await store("kept", "home.txt", "second");

  await follow(page, "Objects");
  await press(page, "Delete home.txt");
  await agree(page, "Delete");
  await see(page, "Nothing here yet");
  await page.getByLabel("Show versions").check();
  await page.getByRole("button", { name: "Versions of home.txt" }).first().click();
  await page.getByRole("button", { name: "Restore this version" }).last().click();
  await see(page, "Restored as the newest version");
  await admin("PUT", "/buckets/kept/public", { public: true });
  const { url } = await (await admin("GET", "/buckets/kept")).json();
  assert.deepEqual(await anonymously(url), { status: 200, body: "first" });
});
