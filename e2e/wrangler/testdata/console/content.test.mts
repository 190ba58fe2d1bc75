// What users store must never become part of the console. An alert(), a breach of
// the CSP or a request to another origin fails any scenario.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import type { Page } from "playwright-core";
import { origin, root, signIn } from "./browser.mts";
import { admin, agree, anonymously, follow, namespaces, press, scenario, see, store, visit } from "./scenario.mts";

const markup = `"'><img id=planted src=x onerror=alert(1)>`;
const documents = [
  { key: "page.html", type: "text/html", body: "<p id=planted><script>alert(origin)</script>" },
  { key: "drawing.svg", type: "image/svg+xml", body: '<svg id="planted" xmlns="http://www.w3.org/2000/svg" onload="alert(origin)"/>' },
  { key: "disguised.png", type: "text/html", body: "<script>alert(origin)</script>" },
];

async function seeAsText(page: Page, text: string): Promise<void> {
  await see(page.locator("dialog, body:not(:has(dialog))"), text);
  assert.equal(await page.locator("#planted").count(), 0);
}

scenario("names, values and logs stay text", async (page) => {
  await admin("POST", "/buckets", { name: "names" });
  await store("names", `${markup}/../#?%2F${markup}`, "inside");
  await store("names", "a\u202egpj.exe", "reversed");
  const { id } = (await (await admin("POST", namespaces, { title: markup })).json()).result;
  await admin("PUT", `${namespaces}/${id}/bulk`, [{ key: markup, value: markup, metadata: { note: markup } }]);
  await admin("POST", "/keys", { user: "ann", namespaces: [id] });
  const source = `export default { fetch() { console.warn("said", \`${markup}\`); throw new Error(\`${markup}\`) } }`;
  const script = await (await admin("PUT", "/scripts/loud/source", { source, message: markup })).json();
  await signIn(page);

  await visit(page, "/buckets/names");
  await see(page, "a\ufffdgpj.exe");
  await follow(page, `${markup}/`);
  await follow(page, "../");
  await press(page, `#?%2F${markup}`);
  await seeAsText(page, "inside");

  await visit(page, "/kv");
  await follow(page, markup);
  await press(page, markup);
  assert.equal(await page.getByLabel("Value", { exact: true }).inputValue(), markup);
  await agree(page, "Cancel");
  await seeAsText(page, JSON.stringify({ note: markup }));

  await visit(page, "/keys");
  await seeAsText(page, `KV: ${markup}`);
  await visit(page, "/scripts/loud/code");
  await seeAsText(page, source);
  await follow(page, "Versions");
  await see(page, /^Live$/);
  await seeAsText(page, markup);
  await follow(page, "Logs");
  await see(page, "Waiting for events");
  await see(page, /^Live$/);
  await anonymously(script.url);
  await seeAsText(page, `said ${markup}`);
  await seeAsText(page, `Error: ${markup}`);
  await visit(page, "/usage");
  await see(page, "By namespace");
  await seeAsText(page, markup);
  await visit(page, `/usage?month=${encodeURIComponent(markup)}`);
  await seeAsText(page, "<img id=planted");
});

scenario("stored HTML and SVG are previewed as text, and saved rather than opened", async (page) => {
  await admin("POST", "/buckets", { name: "documents" });
  for (const { key, body, type } of documents) await store("documents", key, body, type);
  await signIn(page);
  await visit(page, "/buckets/documents");

  for (const { key, body } of documents) {
    await press(page, key);
    await seeAsText(page, key.endsWith(".png") ? "cannot read it as image/png" : body);
    assert.equal(page.frames().length, 1);
    const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
    assert.equal(await readFile(await saved.path(), "utf8"), body);
    await agree(page, "Close");

    // Not even a browser that sent the key with every request would open it.
    const tab = await page.context().newPage();
    await tab.setExtraHTTPHeaders({ authorization: `Bearer ${root.access_key}:${root.secret_key}` });
    await assert.rejects(tab.goto(`${origin}/ledge/v1/buckets/documents/object?key=${key}`), /Download is starting|ERR_ABORTED/);
    await tab.close();
  }

  await press(page, "Share page.html");
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  assert.notEqual(new URL(link).origin, origin);
  assert.equal((await anonymously(link)).body, documents[0].body);
  assert.deepEqual(await page.context().cookies(), []);
});

scenario("the browser enforces the policy", async (shared) => {
  // These breaches are meant, so they are made in a context that records no faults.
  const page = await shared.context().browser()!.newPage();
  await page.goto(origin);
  await assert.rejects(
    page.evaluate(() => (document.body.innerHTML = "<b>markup</b>")),
    /TrustedHTML/,
  );
  const refused = await page.evaluate(
    (elsewhere) =>
      new Promise((resolve) => {
        addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        fetch(elsewhere, { mode: "no-cors" }).then(
          () => resolve("nothing"),
          () => {},
        );
      }),
    process.env.AWS_ENDPOINT_URL!,
  );
  assert.equal(refused, "connect-src");
  await page.close();
});
