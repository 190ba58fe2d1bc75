import { api, path } from "../api";
import { bytes, when } from "../format";
import { type Page, type Visit, go, href } from "../router";
import { type Child, ask, badge, button, card, empty, external, h, heading, link, table, tabs, toast } from "../ui";
import { codeView, newScriptPage } from "./scripts_code";
import { logsView } from "./scripts_logs";
import { settingsView } from "./scripts_settings";
import type { Script } from "./scripts_types";
import { versionsView } from "./scripts_versions";

const views: Record<string, (script: Script, visit: Visit) => Child | Promise<Child>> = {
  Code: codeView,
  Logs: logsView,
  Versions: versionsView,
  Settings: settingsView,
};

/** Lists the scripts, or shows one. */
export const scriptsPage: Page = (visit) => {
  if (visit.path.length) return scriptPage(visit);
  return visit.query.has("new") ? newScriptPage(visit) : listPage(visit);
};

async function listPage({ signal }: Visit): Promise<Child> {
  const scripts = await api.get<Script[]>("/scripts", signal);
  const create = button("Create script", () => go(href(["scripts"], { new: "1" })), { kind: "primary", icon: "plus" });
  const list = table<Script>(
    [
      { title: "Name", kind: "main", cell: (s) => link(s.name, href(["scripts", s.name])) },
      {
        title: "Attached to",
        cell: (s) =>
          h(
            "div",
            { class: "row" },
            s.buckets.map((name) => badge(name)),
          ),
      },
      { title: "Version", kind: "number", cell: (s) => s.number },
      { title: "Size", kind: "number", wide: true, cell: (s) => bytes(s.size) },
      { title: "Deployed", wide: true, cell: (s) => when(s.deployed) },
    ],
    scripts,
  );
  return [
    heading("Scripts", { note: "Workers that answer at their own address, or in front of a bucket.", actions: create }),
    card(
      { flush: true },
      scripts.length ? list : empty("script", "No scripts yet", "Write one here, or deploy a project with ledge deploy or wrangler."),
    ),
  ];
}

async function scriptPage(visit: Visit): Promise<Child> {
  const [name, tab] = visit.path;
  const script = await api.get<Script>(path`/scripts/${name}`, visit.signal);
  const labels = Object.keys(views);
  const current = labels.find((label) => label.toLowerCase() === tab) ?? labels[0];
  return [
    heading(name, {
      crumbs: [["Scripts", href(["scripts"])]],
      note: [badge(`Version ${script.number}`, "good"), " ", script.own_host !== false && external(script.url)],
      actions: button("Delete script", () => remove(name), { icon: "trash" }),
    }),
    tabs(
      labels.map((label) => [label, href(["scripts", name, label.toLowerCase()])]),
      current,
    ),
    await views[current](script, visit),
  ];
}

async function remove(name: string): Promise<void> {
  const question = { title: `Delete ${name}?`, submit: "Delete", danger: true, action: () => api.delete(path`/scripts/${name}`) };
  if (!(await ask(question, h("p", null, "Its versions, secrets, routes and Durable Objects go with it. This cannot be undone.")))) return;
  toast(`Deleted ${name}`);
  go(href(["scripts"]));
}
