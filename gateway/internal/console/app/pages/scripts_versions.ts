import { api, path } from "../api";
import { bytes, when } from "../format";
import { type Visit, refresh } from "../router";
import { type Child, ask, badge, button, card, h, table, toast } from "../ui";
import type { Release, Script } from "./scripts_types";

/** Lists a script's versions, any of which can be made live. */
export async function versionsView(script: Script, { signal }: Visit): Promise<Child> {
  const versions = await api.get<Release[]>(path`/scripts/${script.name}/versions`, signal);
  const action = (r: Release) => {
    if (r.version === script.version) return badge("Live", "good");
    const verb = r.number < script.number ? "Roll back" : "Make live";
    const control = button(verb, () => activate(r, verb));
    control.ariaLabel = `${verb}: version ${r.number}`;
    return control;
  };
  const list = table<Release>(
    [
      { title: "Version", cell: (r) => r.number },
      { title: "Message", kind: "main", cell: (r) => r.message || h("span", { class: "muted" }, "No message") },
      { title: "ID", wide: true, cell: (r) => h("span", { class: "mono", title: r.version }, r.version.slice(0, 8)) },
      { title: "Size", kind: "number", wide: true, cell: (r) => bytes(r.size) },
      { title: "Created", wide: true, cell: (r) => when(r.created) },
      { title: "", kind: "actions", cell: action },
    ],
    versions,
  );
  return card({ flush: true }, list);
}

async function activate({ name, version, number }: Release, verb: string): Promise<void> {
  let done: { changed_secrets?: string[] } = {};
  const action = async () => (done = await api.post<typeof done>(path`/scripts/${name}/deployments`, { version }));
  const explanation = h("p", null, "Its code, bindings and secrets take effect at once. Stored data stays as it is.");
  if (!(await ask({ title: `Make version ${number} live?`, submit: verb, action }, explanation))) return;
  toast(`Version ${number} of ${name} is live`);
  if (done.changed_secrets) toast(`These secrets changed with it: ${done.changed_secrets.join(", ")}`, "warn");
  refresh();
}
