import { api, path } from "../api";
import { type Visit, go, guard, href } from "../router";
import { type Child, card, empty, field, form, h, heading, input, toast } from "../ui";
import { editor } from "./scripts_editor";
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
  source: string;
  language: "js" | "ts";
}

/** Takes a name and code, and deploys them. */
export function newScriptPage({ signal }: Visit): Child {
  const name = input({ required: true });
  const unusedName = async () => {
    const scripts = await api.get<Script[]>("/scripts");
    if (scripts.some((s) => s.name === name.value)) throw new Error(`There is a script named ${name.value} already.`);
    return name.value;
  };
  const nameField = field("Name", name, "Lower-case letters, digits and hyphens. It becomes part of the script's address.");
  return [
    heading("New script", { crumbs: [["Scripts", href(["scripts"])]] }),
    deployForm({ source: starter, language: "ts" }, signal, unusedName, nameField),
  ];
}

/** Edits the live version's code. */
export async function codeView({ name }: Script, { signal }: Visit): Promise<Child> {
  const code = await api.get<Source & { editable: boolean; reason?: string }>(path`/scripts/${name}/source`, signal);
  if (!code.editable) return card({}, empty("script", "This version cannot be edited here", code.reason));
  return deployForm(code, signal, async () => name);
}

function deployForm({ source, language }: Source, signal: AbortSignal, target: () => Promise<string>, ...fields: Child[]): HTMLElement {
  const { element, text } = editor("Source code", source);
  const message = input({ placeholder: "What changed (optional)" });
  let saved = text.value;
  guard(signal, () => text.value !== saved);

  const deploy = async () => {
    const source = text.value;
    const script = await api.put<Script>(path`/scripts/${await target()}/source`, { source, language, message: message.value });
    saved = source;
    toast(`Version ${script.number} of ${script.name} is live`);
    // To draw the page again would lose what was typed meanwhile.
    if (!signal.aborted && text.value === saved) go(href(["scripts", script.name, "code"]));
  };
  const hint = h(
    "small",
    { class: "muted" },
    language === "ts" ? "JavaScript or TypeScript. " : "JavaScript. ",
    "Ctrl+Enter deploys. Tab indents; Escape, then Tab, leaves the editor.",
  );
  const content = form("Deploy", deploy, fields, element, hint, field("Message", message));
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) content.requestSubmit();
  });
  return card({}, content);
}
