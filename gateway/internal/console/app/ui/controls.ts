import { type Child, describe, h } from "./dom";
import { type Icon, icon } from "./icons";
import { toast } from "./toast";

/** How a button looks. With iconOnly, its label is a tooltip and its accessible name. */
export interface ButtonOptions {
  kind?: "primary" | "danger" | "quiet";
  icon?: Icon;
  iconOnly?: boolean;
  disabled?: boolean;
}

/** Makes a button that is busy while its action runs, and reports a failure. */
export function button(label: string, action: () => unknown, options: ButtonOptions = {}): HTMLButtonElement {
  const { iconOnly, disabled, kind = iconOnly ? "quiet" : "" } = options;
  const element = h(
    "button",
    {
      type: "button",
      class: `button ${kind} ${iconOnly ? "icon-only" : ""}`,
      disabled,
      ...(iconOnly && { title: label, "aria-label": label }),
    },
    options.icon && icon(options.icon),
    !iconOnly && label,
  );
  element.onclick = () => whileBusy(element, action).catch((error) => toast(describe(error), "bad"));
  return element;
}

/** Runs an action unless the control is already running one. Disabling it would drop the focus. */
export async function whileBusy(control: HTMLElement, action: () => unknown): Promise<void> {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } finally {
    control.ariaBusy = null;
  }
}

/** Links to a page of the console. */
export function link(label: Child, href: string): HTMLAnchorElement {
  return h("a", { href }, label);
}

/** Links to a site, which opens in a new tab and gets no hold on this one. */
export function external(url: string): HTMLElement {
  if (!/^https?:\/\//.test(url)) return h("span", null, url);
  return h("a", { class: "external", href: url, target: "_blank", rel: "noopener noreferrer" }, url, icon("external"));
}

/** Links to the views of one page. */
export function tabs(views: [label: string, href: string][], current: string): HTMLElement {
  const links = views.map(([label, href]) => h("a", { href, "aria-current": label === current ? "page" : undefined }, label));
  return h("nav", { class: "tabs", "aria-label": "Views" }, links);
}

/** Shows text with a button that copies it. */
export function copyable(text: string, label: string): HTMLElement {
  const box = h("input", { class: "mono", readOnly: true, value: text, "aria-label": label, onfocus: () => box.select() });
  const copy = async () => {
    box.select();
    // The Clipboard API is missing over plain HTTP, except on localhost.
    if (isSecureContext) await navigator.clipboard.writeText(text);
    else if (!document.execCommand("copy")) throw new Error("The browser refused to copy. The text is selected.");
    toast("Copied");
  };
  return h("div", { class: "copyable" }, box, button(`Copy ${label.toLowerCase()}`, copy, { icon: "copy", iconOnly: true }));
}
