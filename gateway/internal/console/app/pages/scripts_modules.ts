import { bytes } from "../format";
import { type Child, field, h, select } from "../ui";
import { editor } from "./scripts_editor";

/** One module of a script. Wasm and data have no text. */
export interface Module {
  name: string;
  type: string;
  size: number;
  text?: string;
}

/** Editors of a script's modules, of which one is in view. */
export interface Modules {
  element: Child;
  shown(): string;
  unsaved(): boolean;
  /** Sends the texts that have changed, by name, and counts them as saved if that succeeds. */
  save<T>(send: (changes: Record<string, string>) => Promise<T>): Promise<T>;
}

/** Makes an editor for each module as it is chosen, and keeps it, with what it can undo. */
export function moduleEditors(modules: Module[], first: string | null): Modules {
  const opened = new Map<Module, ReturnType<typeof editor> & { saved: string }>();
  const slot = h("div");
  const label = (m: Module) => (m.text === undefined ? `${m.name} (${bytes(m.size)}, not text)` : m.name);
  const choice = select(
    modules.map((m) => [m.name, label(m)]),
    modules.find((m) => m.name === first && m.text !== undefined)?.name,
  );
  modules.forEach((m, i) => (choice.options[i].disabled = m.text === undefined));

  const show = () => {
    const module = modules[choice.selectedIndex];
    if (!opened.has(module)) {
      const made = editor("Source code", module.text!, !module.type.startsWith("text/plain"));
      opened.set(module, { ...made, saved: made.text.value });
      slot.append(made.element);
    }
    for (const [other, { element }] of opened) element.hidden = other !== module;
  };
  choice.onchange = show;
  show();

  const changed = () => [...opened].filter(([, { text, saved }]) => text.value !== saved).map(([m, e]) => [m, e.text.value] as const);
  // A textarea ends every line with \n.
  const withEndings = (m: Module, text: string) => (m.text!.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  return {
    element: [modules.length > 1 && field("Module", choice), slot],
    shown: () => choice.value,
    unsaved: () => changed().length > 0,
    async save(send) {
      const changes = changed();
      const outcome = await send(Object.fromEntries(changes.map(([m, text]) => [m.name, withEndings(m, text)])));
      for (const [m, text] of changes) opened.get(m)!.saved = text;
      return outcome;
    },
  };
}
