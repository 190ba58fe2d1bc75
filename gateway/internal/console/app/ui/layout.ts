import { button, link } from "./controls";
import { type Child, describe, fill, h } from "./dom";
import { type Icon, icon } from "./icons";
import type { Tone } from "./toast";

/** Starts a page. The title is also the tab's. */
export function heading(
  title: string,
  parts: { crumbs?: [label: string, href: string][]; note?: Child; actions?: Child } = {},
): HTMLElement {
  const { crumbs, note, actions } = parts;
  return h(
    "header",
    { class: "heading" },
    h(
      "div",
      null,
      crumbs &&
        h(
          "nav",
          { class: "crumbs", "aria-label": "Breadcrumb" },
          crumbs.map(([label, href]) => link(label, href)),
        ),
      h("h1", null, title),
      !!note && h("div", { class: "note" }, note),
    ),
    !!actions && h("div", { class: "row" }, actions),
  );
}

/** Groups content. A flush card has no padding, for a table. */
export function card(parts: { title?: string; note?: Child; actions?: Child; flush?: boolean }, ...children: Child[]): HTMLElement {
  const { title, note, actions, flush } = parts;
  return h(
    "section",
    { class: "card" },
    !!(title || actions) &&
      h(
        "header",
        null,
        h("div", null, !!title && h("h2", null, title), !!note && h("p", { class: "muted" }, note)),
        !!actions && h("div", { class: "row" }, actions),
      ),
    children.length > 0 && h("div", { class: flush ? "flush" : "body stack" }, children),
  );
}

/** Shows a state in a word or two. */
export function badge(text: string, tone?: Tone): HTMLElement {
  return h("span", { class: `badge ${tone ?? ""}` }, text);
}

/** Shows one figure. Several go in an element of class "stats". */
export function stat(label: string, value: Child, note?: Child): HTMLElement {
  return h("div", { class: "stat" }, h("span", { class: "muted" }, label), h("strong", null, value), !!note && h("small", null, note));
}

/** Shows a message that stays. */
export function notice(tone: Tone, ...children: Child[]): HTMLElement {
  const mark = icon(tone === "good" ? "check" : "alert");
  return h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : undefined }, mark, h("div", null, children));
}

/** Stands in for a list that has nothing, and says what to do next. */
export function empty(symbol: Icon, title: string, text: Child, action?: Child): HTMLElement {
  return h("div", { class: "empty" }, icon(symbol), h("h2", null, title), h("p", { class: "muted" }, text), action);
}

/** Shows a fraction as a bar. */
export function meter(label: string, fraction: number, tone: Tone = "accent"): HTMLProgressElement {
  return h("progress", { class: tone, value: Number.isFinite(fraction) ? fraction : 0, "aria-label": label });
}

/** Lists named values. */
export function facts(pairs: [label: string, value: Child][]): HTMLElement {
  return h(
    "dl",
    { class: "facts" },
    pairs.map(([label, value]) => [h("dt", null, label), h("dd", null, value)]),
  );
}

/** Stands in for what is on its way. */
export function loading(): HTMLElement {
  return h("div", { class: "loading", role: "status", "aria-label": "Loading" });
}

/** Stands in for what could not be loaded. */
export function failure(error: unknown, retry: () => unknown): HTMLElement {
  const element = empty("alert", "This could not be loaded", describe(error), button("Retry", retry));
  element.role = "alert";
  return element;
}

/** Returns an element at once, and fills it when the content is ready. */
export function load(content: () => Promise<Child>): HTMLElement {
  const slot = h("div", { class: "stack" });
  const attempt = async () => {
    fill(slot, loading());
    fill(slot, await content().catch((error) => failure(error, attempt)));
  };
  void attempt();
  return slot;
}
