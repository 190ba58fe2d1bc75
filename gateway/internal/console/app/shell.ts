import { bucketsPage } from "./pages/buckets";
import { keysPage } from "./pages/keys";
import { kvPage } from "./pages/kv";
import { overviewPage } from "./pages/overview";
import { scriptsPage } from "./pages/scripts";
import { brand } from "./pages/signin";
import { usagePage } from "./pages/usage";
import { type Page, href, route } from "./router";
import { type Identity, signOut } from "./session";
import { themeButton } from "./theme";
import { type Icon, button, empty, fill, h, icon, link } from "./ui";

// rootOnly only tidies the menu: the server decides what a key may do.
const sections: { name: string; label: string; icon: Icon; page: Page; rootOnly?: boolean }[] = [
  { name: "overview", label: "Overview", icon: "overview", page: overviewPage, rootOnly: true },
  { name: "buckets", label: "Buckets", icon: "bucket", page: bucketsPage },
  { name: "scripts", label: "Scripts", icon: "script", page: scriptsPage, rootOnly: true },
  { name: "kv", label: "KV", icon: "kv", page: kvPage },
  { name: "keys", label: "Keys", icon: "key", page: keysPage, rootOnly: true },
  { name: "usage", label: "Usage", icon: "usage", page: usagePage },
];

/** Draws the frame around the pages, and starts showing them. */
export function shell(me: Identity): void {
  const offered = sections.filter((s) => me.root || !s.rootOnly);
  const links = offered.map((s) => link([icon(s.icon), s.label], href([s.name])));
  const main = h("main", { tabIndex: -1 });
  const skip = button("Skip to the page", () => main.focus());
  skip.classList.add("skip");
  const side = h("header", { class: "side" }, brand(), h("nav", { "aria-label": "Sections" }, links), account(me));
  fill(document.body, skip, h("div", { class: "shell" }, side, main));

  addEventListener("keydown", focusSearch);
  // A file dropped anywhere but on a bucket would otherwise be opened.
  for (const type of ["dragover", "drop"] as const) {
    addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  }
  route(main, me, (name) => {
    const section = name ? sections.find((s) => s.name === name) : offered[0];
    links.forEach((a, i) => (a.ariaCurrent = offered[i] === section ? "page" : null));
    return section?.page ?? (() => empty("search", "There is no such page", link("Go to the start", "#/")));
  });
}

function account(me: Identity): HTMLElement {
  const rights = me.root ? "Root key" : me.read_only ? "Read-only key" : "User key";
  return h(
    "div",
    { class: "account" },
    h("div", { title: me.access_key }, h("strong", null, me.user), h("small", null, rights)),
    themeButton(),
    button("Sign out", signOut, { icon: "leave", iconOnly: true }),
  );
}

function focusSearch(event: KeyboardEvent): void {
  const box = document.querySelector<HTMLElement>("input[type=search]");
  if (event.key !== "/" || !box || document.activeElement?.closest("input:not([type=checkbox]), textarea, select, dialog")) return;
  event.preventDefault();
  box.focus();
}
