import { whileBusy } from "./controls";
import { type Child, type Props, describe, fill, h, uniqueID } from "./dom";
import { icon } from "./icons";
import { notice } from "./layout";

const typingMillis = 200; // the pause after which a search begins

/** Makes a text box that leaves names as they are typed. */
export function input(props: Props<HTMLInputElement> = {}): HTMLInputElement {
  return h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: false, ...props });
}

/** Makes a menu of choices. */
export function select(choices: [value: string, label: string][], chosen?: string): HTMLSelectElement {
  return h(
    "select",
    null,
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/** Puts a label over a control, and a hint under it. */
export function field(label: string, control: HTMLElement, hint?: Child): HTMLElement {
  return h("div", { class: "field" }, labelFor(control, label), control, hintFor(control, hint));
}

/** Puts a label and a hint beside a checkbox. */
export function checkbox(label: string, control: HTMLInputElement, hint?: Child): HTMLElement {
  return h("div", { class: "checkbox" }, control, labelFor(control, label), hintFor(control, hint));
}

function labelFor(control: HTMLElement, label: string): HTMLElement {
  return h("label", { htmlFor: (control.id ||= uniqueID()) }, label);
}

function hintFor(control: HTMLElement, hint: Child): Child {
  if (!hint) return null;
  const id = uniqueID();
  control.setAttribute("aria-describedby", id);
  return h("small", { id }, hint);
}

/** Makes a box that searches as the user types. The / key goes to it. */
export function searchBox(label: string, value: string, search: (text: string) => unknown): HTMLElement {
  let timer = 0;
  const box = input({ type: "search", value, placeholder: label, "aria-label": label, "aria-keyshortcuts": "/" });
  box.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => box.isConnected && search(box.value), typingMillis);
  };
  return h("div", { class: "search" }, icon("search"), box);
}

/** Makes a form that shows a failure in place, and keeps what was typed. */
export function form(label: string, submit: () => unknown, ...children: Child[]): HTMLFormElement {
  const problem = h("div", { class: "problem" });
  const confirm = h("button", { type: "submit", class: "button primary" }, label);
  const onsubmit = (event: Event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(confirm, submit).catch((error) => fill(problem, notice("bad", describe(error))));
  };
  return h("form", { class: "stack", onsubmit }, children, problem, h("footer", { class: "row" }, confirm));
}
