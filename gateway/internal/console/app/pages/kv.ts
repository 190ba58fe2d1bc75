import { when } from "../format";
import { type Page, type Visit, go, href, refresh } from "../router";
import { type Child, ask, button, card, empty, field, fill, h, heading, input, link, load, searchBox, table, toast } from "../ui";
import { type ListedKey, type Namespace, kv } from "./kv_api";
import { addPair, openPair } from "./kv_pair";

/** Lists the KV namespaces, or the keys of one. */
export const kvPage: Page = (visit) => (visit.path.length ? namespacePage(visit) : listPage(visit));

async function listPage({ signal, me }: Visit): Promise<Child> {
  const namespaces = await kv.namespaces(signal);
  const list = table<Namespace>(
    [
      { title: "Title", kind: "main", cell: (n) => link(n.title, href(["kv", n.id])) },
      { title: "ID", wide: true, cell: (n) => h("span", { class: "mono" }, n.id) },
      { title: "Owner", cell: (n) => n.owner },
    ],
    namespaces,
  );
  const actions = !me.read_only && button("Create namespace", create, { kind: "primary", icon: "plus" });
  return [
    heading("KV", { note: "Namespaces of keys and values, for scripts and apps.", actions }),
    card(
      { flush: true },
      namespaces.length
        ? list
        : empty("kv", "No namespaces yet", "A namespace holds keys and values. A script reaches it through a binding."),
    ),
  ];
}

async function create(): Promise<void> {
  const title = input({ required: true });
  let id = "";
  const action = async () => ({ id } = await kv.create(title.value));
  if (await ask({ title: "Create a namespace", submit: "Create", action }, field("Title", title))) go(href(["kv", id]));
}

async function namespacePage(visit: Visit): Promise<Child> {
  const namespace = await kv.namespace(visit.path[0], visit.signal);
  const results = h("div");
  const search = (prefix: string) => {
    history.replaceState(null, "", href(["kv", namespace.id], { prefix })); // so that it outlives a refresh
    fill(results, keyPages(namespace.id, prefix, visit));
  };
  const prefix = visit.query.get("prefix") ?? "";
  fill(results, keyPages(namespace.id, prefix, visit));
  return [
    heading(namespace.title, {
      crumbs: [["KV", href(["kv"])]],
      note: h("span", { class: "mono" }, namespace.id),
      actions: !visit.me.read_only && [
        button("Rename", () => rename(namespace), { icon: "edit" }),
        button("Delete namespace", () => remove(namespace), { icon: "trash" }),
        button("Add key", () => addPair(namespace.id), { kind: "primary", icon: "plus" }),
      ],
    }),
    card({ flush: true }, h("div", { class: "toolbar" }, searchBox("Search by prefix", prefix, search)), results),
  ];
}

/** Shows the first page of the keys with a prefix, and adds the next when asked. */
function keyPages(id: string, prefix: string, { signal, me }: Visit): HTMLElement {
  const listed: ListedKey[] = [];
  const element = h("div");
  const extend = async (cursor?: string) => {
    const [keys, next] = await kv.keys(id, prefix, cursor, signal);
    listed.push(...keys);
    if (!listed.length && !next)
      return empty(
        "kv",
        prefix ? "No key starts with that" : "No keys yet",
        prefix ? "A prefix is case-sensitive." : "Add one here, or put one from a script.",
      );
    const more = async () => {
      const first = listed.length;
      await extend(next);
      element.querySelectorAll("tbody tr")[first]?.querySelector("button")?.focus();
    };
    return fill(element, keyTable(id, listed, !!me.read_only), !!next && h("div", { class: "more-keys" }, button("Show more", more)));
  };
  return load(extend);
}

function keyTable(id: string, keys: ListedKey[], readOnly: boolean): HTMLElement {
  const open = (k: ListedKey) =>
    Object.assign(
      button(k.name, () => openPair(id, k.name, readOnly)),
      { className: "key-name mono" },
    );
  return table<ListedKey>(
    [
      { title: "Key", kind: "main", cell: open },
      { title: "Metadata", wide: true, cell: (k) => h("span", { class: "mono muted excerpt" }, JSON.stringify(k.metadata)) },
      {
        title: "Expires",
        wide: true,
        cell: (k) => (k.expiration ? when(new Date(k.expiration * 1000).toISOString()) : h("span", { class: "muted" }, "Never")),
      },
      {
        title: "",
        kind: "actions",
        cell: (k) => !readOnly && button(`Delete ${k.name}`, () => deleteKey(id, k.name), { icon: "trash", iconOnly: true }),
      },
    ],
    keys,
  );
}

async function deleteKey(id: string, key: string): Promise<void> {
  if (
    !(await ask(
      { title: "Delete this key?", submit: "Delete", danger: true, action: () => kv.delete(id, key) },
      h("p", { class: "mono" }, key),
    ))
  )
    return;
  toast("Deleted the key");
  refresh();
}

async function rename(namespace: Namespace): Promise<void> {
  const title = input({ required: true, value: namespace.title });
  const question = { title: "Rename the namespace", submit: "Rename", action: () => kv.rename(namespace.id, title.value) };
  if (await ask(question, field("Title", title, "Bindings and keys name it by its ID, which stays."))) refresh();
}

async function remove({ id, title }: Namespace): Promise<void> {
  const question = { title: `Delete ${title}?`, submit: "Delete", danger: true, action: () => kv.remove(id) };
  if (!(await ask(question, h("p", null, "All its keys and values go with it. This cannot be undone.")))) return;
  toast(`Deleted ${title}`);
  go(href(["kv"]));
}
