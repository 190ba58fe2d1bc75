// The browser's modal dialog traps the focus, closes on Escape, and gives the
// focus back.

import { button } from "./controls";
import { type Child, h, uniqueID } from "./dom";
import { form } from "./forms";

/** Opens a dialog, which leaves the document when it is closed. */
export function show(options: { title: string; wide?: boolean }, ...children: Child[]): HTMLDialogElement {
  const id = uniqueID();
  const close = button("Close", () => dialog.close(), { icon: "close", iconOnly: true });
  const body = h("div", { class: "body stack" }, children);
  const dialog: HTMLDialogElement = h(
    "dialog",
    { class: options.wide ? "roomy" : "", "aria-labelledby": id },
    h("header", null, h("h2", { id }, options.title), close),
    body,
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  body.querySelector<HTMLElement>("input, select, textarea, footer button")?.focus();
  return dialog;
}

/** What a dialog asks, and what it does when the user agrees. */
export interface Question {
  title: string;
  submit: string;
  danger?: boolean;
  wide?: boolean;
  action: () => unknown;
}

/** Opens a form in a dialog, and returns whether its action was carried out. */
export function ask(question: Question, ...children: Child[]): Promise<boolean> {
  let outcome = Promise.resolve(false);
  const submit = async () => {
    const acting = (async () => question.action())();
    outcome = acting.then(() => true).catch(() => false); // closing the dialog does not stop it
    await acting;
    dialog.close();
  };
  const content = form(question.submit, submit, children);
  const confirm = content.querySelector("footer button")!;
  if (question.danger) confirm.classList.add("danger");
  // For what cannot be undone, Cancel comes first and so has the focus.
  confirm[question.danger ? "before" : "after"](button("Cancel", () => dialog.close()));
  const dialog = show(question, content);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(outcome)));
}
