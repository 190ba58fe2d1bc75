import assert from "node:assert/strict";
import { signIn } from "./browser.mts";
import { admin, agree, follow, namespaces, press, scenario, see, visit } from "./scenario.mts";

const create = async (title: string) => (await (await admin("POST", namespaces, { title })).json()).result.id;

scenario("keys are added, paged, found and deleted", async (page) => {
  await signIn(page);
  await follow(page, "KV");
  await press(page, "Create namespace");
  await page.getByLabel("Title").fill("notes");
  await agree(page, "Create");
  await press(page, "Add key");
  await page.getByLabel("Key", { exact: true }).fill("a/../b é+%");
  await page.getByLabel("Value", { exact: true }).fill("one\ntwo");
  await agree(page, "Save");
  assert.equal(await (await admin("GET", `${namespaces}/notes/values/${encodeURIComponent("a/../b é+%")}`)).text(), "one\ntwo");

  await admin(
    "PUT",
    `${namespaces}/notes/bulk`,
    Array.from({ length: 150 }, (_, i) => ({ key: `n${100 + i}`, value: "" })),
  );
  await page.reload();
  await press(page, "Show more");
  await see(page, "n249");
  assert.equal(await page.locator("tbody tr").count(), 151);
  await page.getByRole("searchbox").fill("a/");
  await page.getByText("n100").waitFor({ state: "detached" });
  await press(page, "Delete a/../b é+%");
  await agree(page, "Delete");
  await see(page, "No key starts with that");
});

scenario(
  "an edit keeps what it did not touch, and overwrites no other write",
  async (page) => {
    const id = await create("edits");
    const value = async (key: string) => Buffer.from(await (await admin("GET", `${namespaces}/${id}/values/${key}`)).arrayBuffer());
    const expiration = Math.floor(Date.now() / 1000) + 86_400;
    const metadata = '{"id":9007199254740993}';
    await admin(
      "PUT",
      `${namespaces}/${id}/bulk`,
      `[{"key":"text","value":"\\ufeffa\\r\\nb","expiration":${expiration},"metadata":${metadata}}]`,
    );
    await admin("PUT", `${namespaces}/${id}/values/binary`, new Uint8Array([255, 0, 13]));
    await signIn(page);
    await visit(page, `/kv/${id}`);

    await press(page, "text");
    await page.getByLabel("Value", { exact: true }).press("Control+End");
    await page.keyboard.type("\nc");
    await agree(page, "Save");
    assert.equal(String(await value("text")), "\ufeffa\r\nb\r\nc");
    const listing = await (await admin("GET", `${namespaces}/${id}/keys?prefix=text`)).text();
    assert.ok(listing.includes(metadata) && listing.includes(String(expiration)), listing);

    await press(page, "binary");
    await page.getByLabel("Metadata").fill("[1]");
    await agree(page, "Save");
    assert.deepEqual([...(await value("binary"))], [255, 0, 13]);

    await press(page, "text");
    await page.getByLabel("Value", { exact: true }).fill("mine");
    await admin("PUT", `${namespaces}/${id}/values/text`, "theirs");
    await press(page, "Save");
    await see(page, "changed or deleted after you opened it");
    await agree(page, "Cancel");
    await press(page, "Add key");
    await page.getByLabel("Key", { exact: true }).fill("text");
    await press(page, "Save");
    await see(page, "exists already");
    assert.equal(String(await value("text")), "theirs");
  },
  { timezoneId: "Asia/Kathmandu" },
);
