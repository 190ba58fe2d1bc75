// The place is in the URL's fragment, so the server has one page to serve, and
// names stay out of its logs.

import { query } from "./api";
import type { Identity } from "./session";
import { type Child, failure, fill, loading } from "./ui";

/** One showing of a page. */
export interface Visit {
  /** The names after the section's, decoded. */
  path: string[];
  query: URLSearchParams;
  /** Aborted when the user leaves. */
  signal: AbortSignal;
  me: Identity;
}

/** Loads and draws a page. */
export type Page = (visit: Visit) => Child | Promise<Child>;

// The old page stays this long, so that a quick answer causes no flicker.
const patienceMillis = 200;

/** Returns the address of a page. */
export function href(names: string[], parameters: Record<string, string | undefined> = {}): string {
  return "#/" + names.map(encodeURIComponent).join("/") + query(parameters);
}

/** Goes to a page, or draws it again if it is the current one. */
export function go(address: string): void {
  if (address === location.hash) refresh();
  else location.hash = address;
}

/** Draws the current page again. */
export function refresh(): void {
  dispatchEvent(new Event("ledge:refresh"));
}

/** Until the signal, asks before leaving a page that has unsaved work. */
export function guard(signal: AbortSignal, unsaved: () => boolean): void {
  for (const type of ["beforeunload", "ledge:leave"]) addEventListener(type, (event) => unsaved() && event.preventDefault(), { signal });
}

/** Until the signal, runs a task with pauses between, while the tab is in view. The task reports its own failures. */
export function every(millis: number, signal: AbortSignal, task: () => unknown): void {
  setTimeout(async () => {
    if (signal.aborted) return;
    if (!document.hidden) await Promise.allSettled([(async () => task())()]);
    every(millis, signal, task);
  }, millis);
}

/** Keeps the page that the address names in an element. Open gives the page of a section. */
export function route(main: HTMLElement, me: Identity, open: (section: string) => Page): void {
  let current = new AbortController();

  async function draw(arrived: boolean): Promise<void> {
    current.abort();
    const { signal } = (current = new AbortController());
    const slow = setTimeout(() => arrived && !signal.aborted && fill(main, loading()), patienceMillis);
    let content: Child;
    try {
      const [, names, search] = /^#?\/?([^?]*)(.*)$/s.exec(location.hash)!;
      const [section, ...path] = names.split("/").map(decodeURIComponent);
      content = await open(section)({ path: path.filter(Boolean), query: new URLSearchParams(search), signal, me });
    } catch (error) {
      content = failure(error, refresh);
    }
    clearTimeout(slow);
    if (signal.aborted) return;
    fill(main, content);
    document.title = [main.querySelector("h1")?.textContent, "ledge"].filter(Boolean).join(" · ");
    if (arrived) scrollTo(0, 0);
    if (arrived || document.activeElement === document.body) main.focus({ preventScroll: true });
  }

  addEventListener("ledge:refresh", () => draw(false));
  addEventListener("hashchange", (event) => {
    const free = dispatchEvent(new Event("ledge:leave", { cancelable: true }));
    if (!free && !confirm("Leave this page, and lose the changes?")) return history.pushState(null, "", event.oldURL);
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    void draw(true);
  });
  void draw(true);
}
