// Elements are built from values and never parsed from markup, so a string can
// only become text. The content security policy refuses the markup sinks too.

/** What an element can hold. Nothing is shown for null, undefined and booleans. */
export type Child = Node | string | number | boolean | null | undefined | Child[];

type Attributes = { class?: string } & { [name: `aria-${string}` | `data-${string}`]: string | undefined };

/** The DOM properties of an element, and its class, ARIA and data attributes. */
export type Props<E> = Partial<Omit<E, "style" | "innerHTML" | "outerHTML">> & Attributes;

/** Makes an HTML element. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  props?: Props<HTMLElementTagNameMap[Tag]> | null,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = fill(document.createElement(tag), children);
  for (const [name, value] of Object.entries(props ?? {})) {
    if (value === undefined) continue;
    if (name === "class" || name === "role" || name.includes("-")) element.setAttribute(name, String(value));
    else Reflect.set(element, name, value);
  }
  return element;
}

/** Makes an SVG element. */
export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number> = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  const element = fill(document.createElementNS("http://www.w3.org/2000/svg", tag), children);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** Replaces what an element holds. */
export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren(...nodes(children));
  return element;
}

function nodes(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === null || child === undefined || typeof child === "boolean") return [];
  // An override of direction would let a name that ends in "gpj.exe" read as "exe.jpg".
  return [child instanceof Node ? child : String(child).replace(/[\u202d\u202e]/g, "\ufffd")];
}

/** Returns an id for one element to refer to another by. */
export function uniqueID(): string {
  return "e" + crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** Returns what to tell the user of something thrown. */
export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

// Browsers give no sign that a download has begun to read its blob.
const saveMillis = 60_000;

/** Saves data as a file. It loses its type, so its URL cannot be opened as a page of this origin. */
export function save(data: Blob, name: string): void {
  const url = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), saveMillis);
}
