import { api, path, query } from "../api";
import { type Visit, href, refresh } from "../router";
import { type Child, ask, badge, button, card, checkbox, empty, external, facts, field, h, input, link, select, table, toast } from "../ui";
import type { Bucket } from "./bucket_api";
import type { Binding, Script } from "./scripts_types";

/** Shows where a script runs and what it is given, and attaches it to buckets. */
export async function settingsView(script: Script, { signal }: Visit): Promise<Child> {
  const buckets = await api.get<Bucket[]>("/buckets", signal);
  return [attachments(script.name, buckets), triggers(script), bindings(script.bindings ?? [])];
}

function attachments(script: string, buckets: Bucket[]): HTMLElement {
  const attached = buckets.filter((b) => b.script === script);
  const others = buckets.filter((b) => b.script !== script);
  const list = table<Bucket>(
    [
      { title: "Bucket", kind: "main", cell: (b) => link(b.name, href(["buckets", b.name])) },
      { title: "Gets", cell: (b) => (b.anonymous ? badge("Unsigned requests too", "warn") : badge("Allowed requests")) },
      { title: "", kind: "actions", cell: (b) => button("Detach", () => detach(script, b.name)) },
    ],
    attached,
  );
  const actions = button("Attach to a bucket", () => attach(script, others), { icon: "plus", disabled: !others.length });
  const none = empty("bucket", "Not attached", "In front of a bucket, a script can check, change or answer each request for its objects.");
  return card({ title: "Buckets", actions, flush: true }, attached.length ? list : none);
}

async function attach(script: string, buckets: Bucket[]): Promise<void> {
  const bucket = select(buckets.map((b) => [b.name, b.script ? `${b.name} (in place of ${b.script})` : b.name]));
  const anonymous = input({ type: "checkbox" });
  const action = () => api.put(path`/buckets/${bucket.value}/script`, { script, anonymous: anonymous.checked });
  const fields = [
    field("Bucket", bucket),
    checkbox(
      "Let the script decide on unsigned requests",
      anonymous,
      "It also gets those that the bucket would refuse, and can let them in.",
    ),
  ];
  if (!(await ask({ title: `Attach ${script}`, submit: "Attach", action }, fields))) return;
  toast(`Attached to ${bucket.value}`);
  refresh();
}

async function detach(script: string, bucket: string): Promise<void> {
  const action = () => api.delete(path`/buckets/${bucket}/script` + query({ script }));
  const explanation = h("p", null, `Requests will reach ${bucket} without the script's checks and changes.`);
  if (!(await ask({ title: `Detach ${script}?`, submit: "Detach", danger: true, action }, explanation))) return;
  toast(`Detached from ${bucket}`);
  refresh();
}

function triggers(script: Script): HTMLElement {
  const lines = (items?: string[]) =>
    items?.length ? items.map((item) => h("div", { class: "mono" }, item)) : h("span", { class: "muted" }, "None");
  return card(
    { title: "Triggers" },
    facts([
      ["Own address", script.own_host === false ? h("span", { class: "muted" }, "Off") : external(script.url)],
      ["Routes", lines(script.routes)],
      ["Custom domains", lines(script.domains)],
      ["Cron triggers", lines(script.crons)],
    ]),
  );
}

function bindings(all: Binding[]): Child {
  const list = table<Binding>(
    [
      { title: "Name", cell: (b) => h("span", { class: "mono" }, b.name) },
      { title: "Type", cell: (b) => badge(b.type) },
      { title: "Bound to", kind: "main", cell: boundTo },
    ],
    all,
  );
  return all.length > 0 && card({ title: "Bindings", note: "A deploy from the console keeps them.", flush: true }, list);
}

function boundTo(b: Binding): Child {
  if (b.type === "secret_text") return h("span", { class: "muted" }, "Never shown");
  if (b.bucket_name) return link(b.bucket_name, href(["buckets", b.bucket_name]));
  if (b.namespace_id) return link(b.namespace_id, href(["kv", b.namespace_id]));
  if (b.service) return link(b.service, href(["scripts", b.service]));
  return b.text ?? b.class_name ?? b.id ?? JSON.stringify(b.json);
}
