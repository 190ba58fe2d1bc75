import { api } from "../api";
import { refresh } from "../router";
import { ask, button, checkbox, copyable, facts, field, h, input, notice, select, show } from "../ui";
import type { Namespace } from "./kv_api";

const dayMillis = 86_400_000;
const lifetimes: [days: string, label: string][] = [
  ["", "Never"],
  ["1", "In a day"],
  ["7", "In a week"],
  ["30", "In 30 days"],
  ["90", "In 90 days"],
  ["365", "In a year"],
];

/** An access key. Only the answer that creates it has its secret. */
export interface Key {
  user: string;
  access_key: string;
  secret_key?: string;
  root: boolean;
  read_only: boolean;
  buckets?: string[];
  namespaces?: string[];
  created?: string;
  expires?: string;
}

/** Asks what a key may do, makes it, and shows its secret. */
export async function createKey(namespaces: Namespace[]): Promise<void> {
  const [buckets, server] = await Promise.all([api.get<{ name: string }[]>("/buckets"), api.get<{ endpoint: string }>("/server")]);
  const user = input({ required: true });
  const scope = select([
    ["chosen", "Only what I choose"],
    ["all", "All that the user owns, and new buckets"],
  ]);
  const onBuckets = choices(
    "Buckets",
    buckets.map((b) => [b.name, b.name]),
  );
  const onNamespaces = choices(
    "KV namespaces",
    namespaces.map((n) => [n.id, n.title]),
  );
  const limits = h("div", { class: "stack" }, onBuckets.element, onNamespaces.element);
  scope.onchange = () => (limits.hidden = scope.value === "all");
  const readOnly = input({ type: "checkbox" });
  const lifetime = select(lifetimes);

  let created: Key | undefined;
  const action = async () => {
    const limited = scope.value === "chosen" ? { buckets: onBuckets.chosen(), namespaces: onNamespaces.chosen() } : undefined;
    // To the server, empty lists mean no limit.
    if (limited && !limited.buckets.length && !limited.namespaces.length) throw new Error("Choose at least one bucket or namespace.");
    const expires = lifetime.value ? new Date(Date.now() + Number(lifetime.value) * dayMillis) : undefined;
    created = await api.post<Key>("/keys", { user: user.value, read_only: readOnly.checked, expires, ...limited });
  };
  await ask(
    { title: "Create a key", submit: "Create", action },
    field("User", user, "A new name makes a new user."),
    field("Access to", scope),
    limits,
    checkbox("Read only", readOnly, "It can list and read, and change nothing."),
    field("Expires", lifetime),
  );
  if (!created) return;
  refresh();
  reveal(created, server.endpoint);
}

/** Makes a group of checkboxes. */
function choices(legend: string, options: [value: string, label: string][]): { element: HTMLElement; chosen: () => string[] } {
  const boxes = options.map(([value]) => input({ type: "checkbox", value }));
  const list = h(
    "div",
    null,
    options.map(([, label], i) => checkbox(label, boxes[i])),
  );
  return {
    element: h("fieldset", { class: "choices", hidden: !options.length }, h("legend", null, legend), list),
    chosen: () => boxes.filter((box) => box.checked).map((box) => box.value),
  };
}

function reveal(key: Key, endpoint: string): void {
  const dialog: HTMLDialogElement = show(
    { title: `A key for ${key.user}`, wide: true },
    notice("warn", "Copy the secret key now. It is not shown again."),
    facts([
      ["Access key", copyable(key.access_key, "Access key")],
      ["Secret key", copyable(key.secret_key!, "Secret key")],
      ["S3 endpoint", copyable(endpoint, "S3 endpoint")],
    ]),
    h(
      "footer",
      { class: "row" },
      button("Done", () => dialog.close(), { kind: "primary" }),
    ),
  );
}
