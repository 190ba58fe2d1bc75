import { api, path } from "../api";
import { type Visit, go, href, refresh } from "../router";
import { type Child, ask, button, card, checkbox, external, field, form, h, input, load, notice, toast } from "../ui";
import type { Bucket } from "./bucket_api";
import { quota } from "./bucket_quota";

interface Site {
  enabled: boolean;
  index_document: string;
  error_document: string;
  single_page: boolean;
  redirects?: boolean;
}

/** Shows a bucket's settings. Each loads and is saved by itself, since a key may have the right to only some. */
export function settings(bucket: Bucket, { me, signal }: Visit): Child {
  return h(
    "fieldset",
    { class: "columns", disabled: me.read_only },
    visibility(bucket),
    versioning(bucket),
    card(
      { title: "Website", note: "How the bucket's address serves its objects as pages." },
      load(() => site(bucket, signal)),
    ),
    card(
      { title: "Quota", note: "A write that would pass a limit is refused." },
      load(() => quota(bucket, me.root, signal)),
    ),
    deletion(bucket),
  );
}

function visibility(b: Bucket): HTMLElement {
  const label = b.public ? "Make private" : "Make public";
  const consequence = b.public
    ? "Reading will need a key or a share link, and its site will stop."
    : "Anyone will be able to read every object in it.";
  const action = () => api.put(path`/buckets/${b.name}/public`, { public: !b.public });
  const change = async () => (await ask({ title: `${label}: ${b.name}`, submit: label, action }, h("p", null, consequence))) && refresh();
  return card(
    { title: "Access" },
    h("p", null, b.public && !b.blocked ? ["Anyone can read its objects, at ", external(b.url)] : "Reading needs a key or a share link."),
    b.blocked && notice("warn", "A public access block, set through S3, keeps this bucket private."),
    b.public_policy && !b.blocked && notice("warn", "The bucket's policy grants access to anyone, whatever is set here."),
    h("div", { class: "row" }, button(label, change)),
  );
}

function versioning(b: Bucket): HTMLElement {
  const on = b.versioning === "enabled";
  const change = async () => {
    await api.put(path`/buckets/${b.name}/versioning`, { enabled: !on });
    refresh();
  };
  const state = {
    enabled: "On. An overwrite or a deletion keeps the old version.",
    suspended: "Suspended. Old versions stay, and no new ones are kept.",
    off: "Off. An overwrite or a deletion is final.",
  }[b.versioning ?? "off"];
  return card(
    { title: "Versioning" },
    h("p", null, state),
    h("div", { class: "row" }, button(on ? "Suspend versioning" : "Enable versioning", change)),
  );
}

async function site(b: Bucket, signal: AbortSignal): Promise<Child> {
  const route = path`/buckets/${b.name}/site`;
  const current = await api.get<Site>(route, signal);
  const enabled = input({ type: "checkbox", checked: current.enabled });
  const index = input({ value: current.index_document || "index.html", required: true });
  const error = input({ value: current.error_document ?? "", placeholder: "404.html" });
  const single = input({ type: "checkbox", checked: current.single_page });
  const rest = h(
    "fieldset",
    { class: "stack", disabled: !current.enabled },
    field("Index document", index),
    field("Error document", error),
    checkbox("Single-page app", single, "A missing page gets the index document."),
  );
  enabled.onchange = () => (rest.disabled = !enabled.checked);
  const submit = async () => {
    const pages = { index_document: index.value, error_document: error.value, single_page: single.checked };
    await api.put(route, { enabled: enabled.checked, ...(enabled.checked && pages) });
    toast("Website saved");
    refresh();
  };
  const hint = current.redirects
    ? "Turning this off also removes its redirect rules."
    : !b.public && "Visitors also need the bucket to be public.";
  return form("Save website", submit, checkbox("Use these website settings", enabled, hint), rest);
}

function deletion(b: Bucket): HTMLElement {
  const action = () => api.delete(path`/buckets/${b.name}`);
  const remove = async () => {
    if (
      !(await ask(
        { title: `Delete ${b.name}`, submit: "Delete", danger: true, action },
        h("p", null, "Its settings go too, and anyone can take its name."),
      ))
    )
      return;
    toast(`Deleted ${b.name}`);
    go(href(["buckets"]));
  };
  const actions = button("Delete bucket", remove, { kind: "danger", icon: "trash" });
  const element = card({ title: "Delete this bucket", note: "It must be empty, of old versions too.", actions });
  element.classList.add("across");
  return element;
}
