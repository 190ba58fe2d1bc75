import assert from "node:assert/strict";
import { signIn } from "./browser.mts";
import { admin, agree, anonymously, follow, press, scenario, see, visit } from "./scenario.mts";

const home = "<h1>Home</h1>";
const signing = (mark: string) => `export default {
  async fetch(request: Request) {
    if (new URL(request.url).pathname === "/") return fetch(request); // a listing
    console.log("signing with", { mark: "${mark}" });
    return new Response((await (await fetch(request)).text()) + "${mark}");
  },
};`;

scenario("from an empty server to a scripted site, a limited key and the statement", async (page) => {
  await signIn(page);
  await follow(page, "Buckets");
  await press(page, "Create bucket");
  await page.getByRole("dialog").getByLabel("Name").fill("site");
  await agree(page, "Create");
  await see(page, "Nothing here yet");
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles({ name: "index.html", mimeType: "text/html", buffer: Buffer.from(home) });
  await page.getByRole("button", { name: "Download index.html" }).waitFor();

  const site = new URL("/index.html", (await (await admin("GET", "/buckets/site")).json()).url).href;
  assert.notEqual((await anonymously(site)).status, 200);
  await follow(page, "Settings");
  await press(page, "Make public");
  await agree(page, "Make public");
  assert.deepEqual(await anonymously(site), { status: 200, body: home });

  await follow(page, "Scripts");
  await press(page, "Create script");
  await page.getByLabel("Name").fill("sign");
  await page.getByLabel("Source code").fill("export default {\n  fetch( };");
  await press(page, "Deploy");
  await see(page.getByRole("alert"), /:2/);
  await page.getByLabel("Source code").fill(signing("one"));
  await press(page, "Deploy");
  await follow(page, "Settings");
  await press(page, "Attach to a bucket");
  await agree(page, "Attach");
  assert.equal((await anonymously(site)).body, home + "one");

  await follow(page, "Code");
  assert.equal(await page.getByLabel("Source code").inputValue(), signing("one"));
  await page.getByLabel("Source code").fill(signing("two"));
  await page.keyboard.press("Control+Enter");
  await see(page.locator(".heading"), "Version 2");
  await follow(page, "Logs");
  await see(page, /^Live$/);
  assert.equal((await anonymously(site)).body, home + "two");
  await see(page, 'signing with {"mark":"two"}');

  await follow(page, "Versions");
  await press(page, "Roll back: version 1");
  await agree(page, "Roll back");
  assert.equal((await anonymously(site)).body, home + "one");

  await follow(page, "Usage");
  assert.match(await page.getByRole("row", { name: /^Egress/ }).innerText(), /Free.*\$0\.00.*\$0\.00/s);
  await page.getByRole("group", { name: /^Stored/ }).focus();
  await see(page, `site: ${home.length} B`);

  await admin("POST", "/buckets", { name: "private" });
  await follow(page, "Keys");
  await press(page, "Create key");
  await page.getByLabel("User", { exact: true }).fill("reader");
  await press(page, "Create");
  await see(page, "Choose at least one");
  await page.getByLabel("site", { exact: true }).check();
  await page.getByLabel("Read only").check();
  await press(page, "Create");
  const shown = (name: string) => page.getByRole("textbox", { name }).inputValue();
  const key = { access_key: await shown("Access key"), secret_key: await shown("Secret key") };
  await agree(page, "Done");

  await press(page, "Sign out");
  await signIn(page, key);
  await follow(page, "Buckets");
  await page.getByRole("heading", { name: "Buckets" }).waitFor();
  assert.deepEqual(await page.getByRole("table").getByRole("link").allInnerTexts(), ["site"]);
  await follow(page, "site");
  await page.getByRole("button", { name: "Download index.html" }).waitFor();
  assert.equal(await page.getByRole("button", { name: /Upload|Delete/ }).count(), 0);
  await visit(page, "/keys");
  await see(page, "only the root key");

  await admin("DELETE", `/keys/${key.access_key}`);
  await follow(page, "Buckets");
  await page.getByRole("button", { name: "Sign in" }).waitFor();
});

scenario("a new script takes no other's name, and a script is detached before it is deleted", async (page) => {
  await admin("POST", "/buckets", { name: "guarded" });
  await admin("PUT", "/scripts/guard/source", { source: signing("kept"), language: "ts" });
  await admin("PUT", "/buckets/guarded/script", { script: "guard" });
  await signIn(page);
  await visit(page, "/scripts?new=1");
  await page.getByLabel("Name").fill("guard");
  await press(page, "Deploy");
  await see(page, "a script named guard already");
  assert.equal((await (await admin("GET", "/scripts/guard/source")).json()).modules[0].text, signing("kept"));

  await visit(page, "/scripts/guard/settings");
  await press(page, "Delete script");
  await press(page, "Delete");
  await see(page, "detach it first");
  await agree(page, "Cancel");
  await press(page, "Detach");
  await agree(page, "Detach");
  await see(page, "Not attached");
  await press(page, "Delete script");
  await agree(page, "Delete");
  await assert.rejects(admin("GET", "/scripts/guard"), /404/);
});

scenario("one module of an upload is edited, and the others and the bindings stay", async (page) => {
  const upload = new FormData();
  const main = `import page from "page.txt"; export default { fetch: (_, env) => new Response(env.WHO + page) };`;
  upload.set("metadata", JSON.stringify({ main_module: "main.js", bindings: [{ name: "WHO", type: "plain_text", text: "ann" }] }));
  upload.set("main.js", new Blob([main], { type: "application/javascript+module" }));
  upload.set("page.txt", new Blob([" was\r\nhere"], { type: "text/plain" }));
  await admin("PUT", "/client/v4/accounts/-/workers/scripts/parts", upload);
  await signIn(page);
  await visit(page, "/scripts/parts");
  await page.getByLabel("Module").selectOption("page.txt");
  await page.getByRole("textbox", { name: "Source code" }).fill(" is\nhere");
  await press(page, "Deploy");
  await see(page.locator(".heading"), "Version 2");
  assert.equal(await page.getByLabel("Module").inputValue(), "page.txt");
  assert.equal((await anonymously((await (await admin("GET", "/scripts/parts")).json()).url)).body, "ann is\r\nhere");
});
