import { api, path } from "../api";
import { when } from "../format";
import { type Page, refresh } from "../router";
import { type Child, ask, badge, button, card, h, heading, table, toast } from "../ui";
import { type Key, createKey } from "./keys_create";
import { type Namespace, kv } from "./kv_api";

/** Lists the access keys, and makes and revokes them. */
export const keysPage: Page = async ({ signal }) => {
  const [keys, namespaces] = await Promise.all([api.get<Key[]>("/keys", signal), kv.namespaces(signal)]);
  const list = table<Key>(
    [
      { title: "User and key", kind: "main", cell: (k) => [k.user, h("div", { class: "mono muted" }, k.access_key)] },
      { title: "Rights", cell: (k) => h("div", { class: "row rights" }, rights(k, namespaces)) },
      { title: "Created", wide: true, cell: (k) => k.created && when(k.created) },
      { title: "Expires", wide: true, cell: (k) => (k.expires ? when(k.expires) : h("span", { class: "muted" }, "Never")) },
      {
        title: "",
        kind: "actions",
        cell: (k) => !k.root && button(`Revoke ${k.access_key}`, () => revoke(k), { icon: "trash", iconOnly: true }),
      },
    ],
    keys,
  );
  const actions = button("Create key", () => createKey(namespaces), { kind: "primary", icon: "plus" });
  return [heading("Keys", { note: "A key signs S3 requests, and signs in here.", actions }), card({ flush: true }, list)];
};

function rights(key: Key, namespaces: Namespace[]): Child {
  if (key.root) return badge("Root", "accent");
  const titles = key.namespaces?.map((id) => `KV: ${namespaces.find((n) => n.id === id)?.title ?? id}`);
  const limits = [...(key.buckets ?? []), ...(titles ?? [])];
  return [
    !!key.expires && Date.parse(key.expires) <= Date.now() && badge("Expired", "bad"),
    key.read_only ? badge("Read only", "good") : badge("Read-write", "warn"),
    limits.length ? limits.map((name) => badge(name)) : h("span", { class: "muted" }, "All that the user owns"),
  ];
}

async function revoke({ access_key, user }: Key): Promise<void> {
  const question = { title: "Revoke this key?", submit: "Revoke", danger: true, action: () => api.delete(path`/keys/${access_key}`) };
  const explanation = h(
    "p",
    null,
    h("span", { class: "mono" }, access_key),
    ` stops working at once, as do the links signed with it. The data of ${user} stays.`,
  );
  if (!(await ask(question, explanation))) return;
  toast("Revoked the key");
  refresh();
}
