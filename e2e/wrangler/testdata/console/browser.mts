// Opens the console of the server that `ledge env` names in the Chromium on PATH.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";

const PATIENCE_MS = 12_000; // for what should take milliseconds, on a machine that may be very busy

export interface Key {
  access_key: string;
  secret_key: string;
}

function variable(name: string): string {
  return process.env[name] || assert.fail(`${name} is not set: run eval "$(ledge env)"`);
}

export const origin = new URL(variable("CLOUDFLARE_API_BASE_URL")).origin;
export const root: Key = { access_key: variable("AWS_ACCESS_KEY_ID"), secret_key: variable("AWS_SECRET_ACCESS_KEY") };

/** Starts a Chromium that can resolve no name but this machine's. */
export function launch(): Promise<Browser> {
  const folders = variable("PATH").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  return chromium.launch({
    executablePath:
      names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync) ??
      assert.fail(`none of ${names.join(", ")} is on PATH`),
    chromiumSandbox: process.getuid?.() !== 0, // it refuses to run as root with one
    env: { ...process.env, LC_ALL: "C.UTF-8" }, // or it cannot see files whose names are not ASCII
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost",
    ],
  });
}

/**
 * Opens the sign-in page. Its faults collect what must never happen: an uncaught
 * error, an alert(), a breach of the CSP, or a request to another origin.
 */
export async function open(browser: Browser, options: BrowserContextOptions = {}): Promise<{ page: Page; faults: string[] }> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, locale: "en-US", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults: string[] = [];
  context.on("weberror", (thrown) => faults.push(`uncaught: ${thrown.error().stack}`));
  context.on("dialog", (dialog) => {
    if (dialog.type() !== "beforeunload") faults.push(`${dialog.type()}: ${dialog.message()}`);
    void dialog.accept();
  });
  context.on("console", (message) => {
    if (/Content Security Policy|Trusted(HTML|Script| Type)/.test(message.text())) faults.push(message.text());
  });
  context.on("request", (request) => {
    const url = new URL(request.url());
    if (url.protocol !== "data:" && url.origin !== origin) faults.push(`request to ${url}`);
  });
  const page = await context.newPage();
  await page.goto(origin);
  return { page, faults };
}

/** Fills in the sign-in form and sends it. */
export async function submitKey(page: Page, key: Key): Promise<void> {
  await page.getByLabel("Access key").fill(key.access_key);
  await page.getByLabel("Secret key").fill(key.secret_key);
  await page.getByRole("button", { name: "Sign in" }).click();
}

export async function signIn(page: Page, key = root): Promise<void> {
  await submitKey(page, key);
  await page.getByRole("button", { name: "Sign out" }).waitFor({ state: "attached" });
}
