// The steps that scenarios share. Controls are found by role and name, as a
// screen reader finds them.

import assert from "node:assert/strict";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { launch, open, origin, root } from "./browser.mts";

const browser = await launch();
after(() => browser.close());

/** Runs steps from the sign-in page, and fails if the browser saw any fault. */
export function scenario(name: string, steps: (page: Page) => Promise<void>, options?: BrowserContextOptions): void {
  test(name, async (t) => {
    const { page, faults } = await open(browser, options);
    t.after(() => page.context().close());
    await steps(page).catch(async (error) => {
      t.diagnostic([...faults, await page.locator("body").ariaSnapshot()].join("\n"));
      throw error;
    });
    assert.deepEqual(faults, []);
  });
}

export const press = (scope: Page | Locator, name: string) => scope.getByRole("button", { name, exact: true }).click();
export const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).first().click();
export const see = (scope: Page | Locator, words: string | RegExp) => scope.getByText(words).filter({ visible: true }).first().waitFor();
export const visit = (page: Page, route: string) => page.goto(`${origin}/#${route}`);

/** Presses the button that ends the open dialog, and waits for that. */
export async function agree(page: Page, name: string): Promise<void> {
  await press(page.getByRole("dialog"), name);
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Calls the admin port as root, from outside the browser. A string is sent as it is. */
export async function admin(method: string, path: string, body?: unknown, headers = {}): Promise<Response> {
  const response = await fetch(origin + (path.startsWith("/client/") ? "" : "/ledge/v1") + path, {
    method,
    headers: { authorization: `Bearer ${root.access_key}:${root.secret_key}`, ...headers },
    body: typeof body === "string" || body instanceof FormData || body instanceof Uint8Array ? body : JSON.stringify(body),
  });
  if (!response.ok) assert.fail(`${method} ${path}: ${response.status} ${await response.text()}`);
  return response;
}

export const store = (bucket: string, key: string, body: string | Uint8Array, type = "text/plain") =>
  admin("PUT", `/buckets/${bucket}/object?key=${encodeURIComponent(key)}`, body, { "content-type": type });

export const namespaces = "/client/v4/accounts/-/storage/kv/namespaces";

/** Gets a URL of the public port with no key. Not every resolver knows *.localhost. */
export function anonymously(url: string): Promise<{ status?: number; body: string }> {
  const { host, port, pathname, search } = new URL(url);
  return new Promise((resolve, reject) => {
    const request = get({ host: "127.0.0.1", port, path: pathname + search, headers: { host }, agent: false }, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode, body }), reject);
    });
    request.on("error", reject);
  });
}
