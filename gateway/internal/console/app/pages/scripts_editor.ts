// The editor is a plain textarea, so undo, input methods and screen readers work
// as usual. Its own text is transparent, over a coloured copy. A long text has no
// copy, which would take longer to lay out than a keystroke may.

import { type Child, fill, h } from "../ui";

const maxColouredChars = 50_000; // the copy is redrawn at each keystroke
const linePixels = 20; // as styled
const linesInView = 200; // at most
const indent = "  ";

const keywords =
  "as async await break case catch class const continue default delete do else export extends false finally for from function if " +
  "import in instanceof interface let new null of return static switch this throw true try type typeof undefined var while yield";

const tokens = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/.source,
    /(?<string>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\[^]|[^`\\])*`?)/.source,
    /(?<number>\b\d[\w.]*)/.source,
    `(?<![\\w$.])(?<keyword>${keywords.replaceAll(" ", "|")})\\b`,
  ].join("|"),
  "g",
);

/** Makes an editor with line numbers, of JavaScript or else of plain text. */
export function editor(label: string, source: string, code: boolean): { element: HTMLElement; text: HTMLTextAreaElement } {
  const numbers = h("pre", { class: "numbers", "aria-hidden": "true" });
  const text = h("textarea", { value: source, wrap: "off", spellcheck: false, autocapitalize: "off", "aria-label": label });
  const long = source.length > maxColouredChars;
  const copy = long ? null : h("pre", { class: "copy", "aria-hidden": "true" });
  const draw = () => {
    const lines = text.value.split("\n").length;
    if (!copy) {
      const first = Math.floor(text.scrollTop / linePixels);
      fill(numbers, numbering(first, Math.min(lines, first + linesInView), lines)).scrollTop = text.scrollTop % linePixels;
      return;
    }
    fill(numbers, numbering(0, lines, lines));
    fill(copy, code && text.value.length <= maxColouredChars ? coloured(text.value) : text.value, "\n");
    text.scrollTo(0, 0); // it scrolled to the caret before the copy had made room
  };
  text.oninput = draw;
  if (long) text.onscroll = draw;
  draw();

  let leaving = false;
  text.onkeydown = (event) => {
    const typed = leaving ? undefined : replacement(event, text);
    leaving = event.key === "Escape";
    // Unlike setRangeText, this can be undone.
    if (typed && document.execCommand("insertText", false, typed)) event.preventDefault();
  };
  return { element: h("div", { class: long ? "editor long" : "editor" }, h("div", null, numbers, copy, text)), text };
}

/** Numbers the lines after from, up to to, as wide as the last of all. */
function numbering(from: number, to: number, all: number): string {
  return Array.from({ length: to - from }, (_, i) => String(from + i + 1).padStart(String(all).length)).join("\n");
}

/** Returns what a key types in place of its usual effect, if anything. */
function replacement(event: KeyboardEvent, text: HTMLTextAreaElement): string | undefined {
  if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Tab" && text.selectionStart === text.selectionEnd) return indent;
  if (event.key !== "Enter") return;
  const before = text.value.slice(0, text.selectionStart);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  return "\n" + /^[ \t]*/.exec(line)![0] + (/[{[(]$/.test(line) ? indent : "");
}

function coloured(source: string): Child {
  const parts: Child[] = [];
  let end = 0;
  for (const match of source.matchAll(tokens)) {
    const [kind] = Object.entries(match.groups!).find(([, found]) => found)!;
    parts.push(source.slice(end, match.index), h("span", { class: `token-${kind}` }, match[0]));
    end = match.index + match[0].length;
  }
  return [parts, source.slice(end)];
}
