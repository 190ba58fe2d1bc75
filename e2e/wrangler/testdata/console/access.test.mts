import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";
import { root, signIn, submitKey } from "./browser.mts";
import { admin, scenario, see, store, visit } from "./scenario.mts";

const MAX_TABS = 40;
const MAX_GUESSES = 100;

const focused = (control: Locator) => control.evaluate((element) => element === document.activeElement);

async function tabTo(page: Page, control: Locator): Promise<void> {
  await control.waitFor();
  for (let tabs = 0; !(await focused(control)); tabs++) {
    assert.ok(tabs < MAX_TABS, `Tab does not reach ${control}`);
    await page.keyboard.press("Tab");
  }
}

scenario("the keyboard alone deploys a script and leaves a dialog", async (page) => {
  const { keyboard } = page;
  const choose = async (role: "link" | "button", name: string) => {
    await tabTo(page, page.getByRole(role, { name, exact: true }).first());
    await keyboard.press("Enter");
  };
  await tabTo(page, page.getByLabel("Access key"));
  await keyboard.type(root.access_key);
  await keyboard.press("Tab");
  await keyboard.type(root.secret_key + "\n");
  await page.getByRole("heading", { name: "Overview" }).waitFor();
  await choose("link", "Scripts");
  await choose("button", "Create script");
  await tabTo(page, page.getByLabel("Name"));
  await keyboard.type("typed");
  await keyboard.press("Tab");
  await keyboard.press("Control+A");
  await keyboard.type("export default {\nfetch: () =>");
  await keyboard.press("Tab");
  await keyboard.type("new Response() }");
  await keyboard.press("Escape");
  await choose("button", "Deploy");
  await page.getByRole("heading", { name: "typed" }).waitFor();
  const { modules } = await (await admin("GET", "/scripts/typed/source")).json();
  assert.equal(modules[0].text, "export default {\n  fetch: () =>  new Response() }");

  await choose("button", "Delete script");
  assert.ok(await focused(page.getByRole("button", { name: "Cancel" })));
  await keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.ok(await focused(page.getByRole("button", { name: "Delete script" })));
});

scenario(
  "no page is wider than a phone",
  async (page) => {
    const long = "long".repeat(15);
    await admin("POST", "/buckets", { name: long });
    await store(long, long.repeat(4), "content");
    await admin("PUT", `/scripts/${long}/source`, { source: `export default { fetch() {} } // ${long.repeat(4)}`, message: long });
    await admin("POST", "/keys", { user: long, buckets: [long] });
    await signIn(page);
    const routes = ["overview", "buckets", `buckets/${long}`, `buckets/${long}/settings`, "scripts", "kv", "keys", "usage"];
    for (const route of [...routes, ...["code", "logs", "versions", "settings"].map((tab) => `scripts/${long}/${tab}`)]) {
      await visit(page, `/${route}`);
      await page.reload(); // so that the last page is not taken for this one
      await page.getByRole("heading", { level: 1 }).waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, route);
    }
  },
  { viewport: { width: 360, height: 740 } },
);

scenario("guessing a secret is slowed down, and locks no other key out", async (page) => {
  const key = await (await admin("POST", "/keys", { user: "ann" })).json();
  for (let guesses = 0, status = 401; status !== 429; guesses++) {
    assert.equal(status, 401);
    assert.ok(guesses < MAX_GUESSES, "no guess was refused");
    const [answer] = await Promise.all([page.waitForResponse("**/whoami"), submitKey(page, { ...key, secret_key: `guess${guesses}` })]);
    await page.getByRole("alert").waitFor();
    status = answer.status();
  }
  await see(page, /too many failed sign-ins.*try again/);
  await signIn(page);
});
