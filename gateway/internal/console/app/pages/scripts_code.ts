import { api, path } from "../api";
import { type Visit, go, guard, href } from "../router";
import { type Child, card, empty, field, form, h, heading, input, notice, toast } from "../ui";
import { type Module, type Modules, moduleEditors } from "./scripts_modules";
import type { Script } from "./scripts_types";

const starter = `export default {
  async fetch(request, env, ctx) {
    const { pathname } = new URL(request.url);
    console.log("asked for", pathname);
    // In front of a bucket, fetch(request) gives the bucket's own answer.
    return new Response("Hello from ledge\\n");
  },
};
`;

interface Source {
  id?: string;
  modules: Module[];
  bundled?: boolean;
}

/** Takes a name and code, and deploys them. */
export function newScriptPage({ signal }: Visit): Child {
  const name = input({ required: true });
  const editors = moduleEditors([{ name: "index.ts", type: "application/typescript", size: starter.length, text: starter }], null);
  const send = async (message: string, changes: Record<string, string>) => {
    const scripts = await api.get<Script[]>("/scripts");
    if (scripts.some((s) => s.name === name.value)) throw new Error(`There is a script named ${name.value} already.`);
    const source = changes["index.ts"] ?? starter;
    return api.put<Script>(path`/scripts/${name.value}/source`, { source, language: "ts", message });
  };
  const nameField = field("Name", name, "Lower-case letters, digits and hyphens. It becomes part of the script's address.");
  return [
    heading("New script", { crumbs: [["Scripts", href(["scripts"])]] }),
    deployForm(editors, signal, send, nameField, "JavaScript or TypeScript. "),
  ];
}

/** Edits the live version's code. */
export async function codeView({ name }: Script, { signal, query }: Visit): Promise<Child> {
  const route = path`/scripts/${name}/source`;
  let { id, modules, bundled } = await api.get<Source>(route, signal);
  if (!modules.length) return card({}, empty("script", "This version has no code", "It serves only static assets."));
  const send = async (message: string, changes: Record<string, string>) => {
    const script = await api.put<Script>(route, { id, modules: changes, message });
    id = script.version; // new code has the id of the version that brought it
    return script;
  };
  const caution =
    bundled && notice("warn", "This is the bundled program. Files that need packages or build settings, or are over 2 MiB, are not kept.");
  return deployForm(moduleEditors(modules, query.get("module")), signal, send, caution);
}

type Send = (message: string, changes: Record<string, string>) => Promise<Script>;

function deployForm(editors: Modules, signal: AbortSignal, send: Send, above: Child, language = ""): HTMLElement {
  const message = input({ placeholder: "What changed (optional)" });
  guard(signal, editors.unsaved);

  const deploy = async () => {
    const script = await editors.save((changes) => send(message.value, changes));
    toast(`Version ${script.number} of ${script.name} is live`);
    // To draw the page again would lose what was typed meanwhile.
    if (!signal.aborted && !editors.unsaved()) go(href(["scripts", script.name, "code"], { module: editors.shown() }));
  };
  const hint = h("small", { class: "muted" }, language, "Ctrl+Enter deploys. Tab indents; Escape, then Tab, leaves the editor.");
  const content = form("Deploy", deploy, above, editors.element, hint, field("Message", message));
  content.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) content.requestSubmit();
  });
  return card({}, content);
}
