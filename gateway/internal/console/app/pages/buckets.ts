import { api, path } from "../api";
import { when } from "../format";
import { type Page, type Visit, go, href } from "../router";
import { type Child, ask, badge, button, card, empty, field, fill, h, heading, icon, input, searchBox, table, tabs } from "../ui";
import type { Bucket } from "./bucket_api";
import { browser } from "./bucket_browser";
import { settings } from "./bucket_settings";

/** Lists the buckets, or shows the one that the path names. */
export const bucketsPage: Page = (visit) => (visit.path.length ? one(visit) : all(visit));

async function all({ signal, me }: Visit): Promise<Child> {
  const buckets = await api.get<Bucket[]>("/buckets", signal);
  const found = h("div");
  const search = (text: string) => {
    const matches = buckets.filter((b) => b.name.includes(text.trim().toLowerCase()));
    fill(found, matches.length ? rows(matches) : empty("search", "No matches", "No bucket has that in its name."));
  };
  search("");
  return [
    heading("Buckets", { actions: !me.read_only && button("Create bucket", create, { kind: "primary", icon: "plus" }) }),
    card(
      { flush: true },
      buckets.length
        ? [h("div", { class: "toolbar" }, searchBox("Search buckets", "", search)), found]
        : empty("bucket", "No buckets yet", "A bucket holds objects, for any S3 client to use. It can also be a website."),
    ),
  ];
}

function rows(buckets: Bucket[]): HTMLElement {
  return table(
    [
      { title: "Name", kind: "main", cell: (b) => h("a", { class: "name", href: href(["buckets", b.name]) }, icon("bucket"), b.name) },
      { title: "Access", cell: visibility },
      { title: "Features", wide: true, cell: features },
      { title: "Owner", wide: true, cell: (b) => b.owner },
      { title: "Created", wide: true, cell: (b) => when(b.created) },
    ],
    buckets,
  );
}

function visibility(b: Bucket): HTMLElement {
  if (b.blocked || !(b.public || b.public_policy)) return badge("Private");
  return badge(b.public ? "Public" : "Public by policy", "warn");
}

function features(b: Bucket): Child {
  return [b.website && "Website", b.versioning === "enabled" && "Versioned", b.script && `Script: ${b.script}`].map(
    (f) => !!f && badge(f, "accent"),
  );
}

async function create(): Promise<void> {
  const name = input({ required: true });
  const action = () => api.post("/buckets", { name: name.value.trim() });
  const question = field("Name", name, "3 to 63 lowercase letters, digits, hyphens and dots. The bucket starts private.");
  if (await ask({ title: "Create a bucket", submit: "Create", action }, question)) go(href(["buckets", name.value.trim()]));
}

async function one(visit: Visit): Promise<Child> {
  const [name, view] = visit.path;
  const bucket = await api.get<Bucket>(path`/buckets/${name}`, visit.signal);
  const inSettings = view === "settings";
  const { actions, content } = inSettings ? { actions: null, content: settings(bucket, visit) } : await browser(bucket, visit);
  const views: [string, string][] = [
    ["Objects", href(["buckets", name])],
    ["Settings", href(["buckets", name, "settings"])],
  ];
  return [
    heading(name, { crumbs: [["Buckets", href(["buckets"])]], note: [visibility(bucket), features(bucket)], actions }),
    tabs(views, inSettings ? "Settings" : "Objects"),
    content,
  ];
}
