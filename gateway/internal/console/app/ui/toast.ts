import { h } from "./dom";
import { icon } from "./icons";

const noteMillis = 4000;
const failureMillis = 12_000;
const maxToasts = 4;

/** The meaning of a colour. */
export type Tone = "good" | "warn" | "bad" | "accent";

/** Says briefly how an action ended. */
export function toast(text: string, tone: Tone = "good"): void {
  // All that is outside a modal dialog is inert, and lies under its backdrop.
  const host = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  const tray = host.querySelector(":scope > .toasts") ?? host.appendChild(h("div", { class: "toasts" }));
  const failed = tone === "bad" || tone === "warn";
  const note = h(
    "div",
    { class: `toast ${tone}`, role: failed ? "alert" : "status" },
    icon(failed ? "alert" : "check"),
    h("span", null, text),
  );
  tray.append(note);
  if (tray.childElementCount > maxToasts) tray.firstElementChild?.remove();
  setTimeout(() => note.remove(), failed ? failureMillis : noteMillis);
}
