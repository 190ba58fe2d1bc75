// What util.inspect shows of each kind of object, before its properties.
import type { Printer } from "./inspect";
import { plural } from "./inspect-text";
import { decode, promiseState } from "./native";
import { enumerableKeys, isError, isIndex, types } from "./types";

export interface Shape {
  /** What comes before the brackets, such as "Map(2) ". */
  label: string;
  /** Is all that there is to show if the object has no properties, as "[Function: f]" is. */
  alone?: string;
  keys: (string | symbol)[];
  /** The entries that come before the properties. */
  items?: () => string[];
  isList?: boolean;
}

function className(value: object): string | undefined {
  for (let holder = value; holder !== null; holder = Object.getPrototypeOf(holder)) {
    const Class = Object.getOwnPropertyDescriptor(holder, "constructor")?.value;
    if (typeof Class === "function" && Class.name && Object.prototype.isPrototypeOf.call(Class.prototype ?? {}, value)) return Class.name;
  }
}

export function labelOf(value: any, fallback = "Object", size = ""): string {
  const name = className(value), tag = value[Symbol.toStringTag];
  const shownTag = typeof tag === "string" && tag !== "" && tag !== (name ?? fallback) ? `[${tag}] ` : "";
  return `${name === undefined ? `[${fallback}${size}: null prototype]` : name + size} ${shownTag}`;
}

function firstOf<T>(p: Printer, all: Iterable<T>, count: number, show: (item: T) => string): string[] {
  const items: string[] = [];
  for (const item of all) {
    if (items.length >= p.options.maxArrayLength) return [...items, `... ${plural(count - items.length, "more item")}`];
    items.push(show(item));
  }
  return items;
}

function elements(p: Printer, array: unknown[], indexes: string[]): string[] {
  const items: string[] = [];
  let next = 0;
  const room = () => items.length < p.options.maxArrayLength;
  const skipTo = (index: number) => {
    if (index === next || !room()) return;
    items.push(p.style(`<${plural(index - next, "empty item")}>`, "undefined"));
    next = index;
  };
  for (const index of indexes) {
    skipTo(+index);
    if (!room()) break;
    items.push(p.member(array, index));
    next++;
  }
  skipTo(array.length);
  return next < array.length ? [...items, `... ${plural(array.length - next, "more item")}`] : items;
}

function describeFunction(fn: Function): string {
  if (Function.prototype.toString.call(fn).startsWith("class")) {
    const parent = Object.getPrototypeOf(fn)?.name;
    return `[class ${fn.name || "(anonymous)"}${parent ? ` extends ${parent}` : ""}]`;
  }
  return `[${(fn as any)[Symbol.toStringTag] ?? "Function"}${fn.name ? `: ${fn.name}` : " (anonymous)"}]`;
}

function errorShape(p: Printer, error: Error, keys: Shape["keys"]): Shape {
  const stack = typeof error.stack === "string" && error.stack ? error.stack.trimEnd().replaceAll("\n\tat ", "\n    at ") : String(error);
  const text = stack.includes("\n    at ") ? stack : `[${stack}]`;
  const repeats = (key: PropertyKey) => (key === "name" || key === "message" || key === "stack") && text.includes(error[key]!);
  const hidden = ["cause", "errors"].filter((key) => Object.hasOwn(error, key) && !keys.includes(key));
  return { label: "", alone: p.indented(text), keys: [...keys.filter((key) => !repeats(key)), ...hidden] };
}

function memory(p: Printer, buffer: ArrayBuffer): string[] {
  const shown = new Uint8Array(buffer, 0, Math.min(buffer.byteLength, p.options.maxArrayLength)), more = buffer.byteLength - shown.length;
  const digits = decode(shown, "hex").replace(/..(?!$)/g, "$& ") + (more > 0 ? ` ... ${plural(more, "more byte")}` : "");
  return [`${p.style("[Uint8Contents]", "special")}: <${digits}>`, `[byteLength]: ${p.child(buffer.byteLength)}`];
}

function settlement(p: Printer, promise: unknown): string[] {
  const [state, result] = promiseState(promise), mark = p.style(`<${state}>`, "special");
  return [state === "pending" ? mark : state === "rejected" ? `${mark} ${p.child(result)}` : p.child(result)];
}

export function shapeOf(p: Printer, value: any): Shape {
  if (types.isTypedArray(value)) {
    const items = () => firstOf(p, value, value.length, (number) => p.child(number));
    return { label: labelOf(value, "TypedArray", `(${value.length})`), keys: [], items, isList: true };
  }
  const keys = p.options.showHidden ? Reflect.ownKeys(value) : enumerableKeys(value);
  if (Array.isArray(value)) {
    const label = labelOf(value, "Array", `(${value.length})`);
    const items = () => elements(p, value, keys.filter(isIndex) as string[]);
    return { label: label === `Array(${value.length}) ` ? "" : label, keys: keys.filter((key) => !isIndex(key)), items, isList: true };
  }
  const label = labelOf(value), holding = (items: () => string[], size = "") => ({ label: labelOf(value, "Object", size), keys, items });
  const alone = (text: string, style: string) => ({ label: "", alone: p.style(text, style), keys });

  if (label === "Object ") return { label: types.isArgumentsObject(value) ? "[Arguments] " : "", keys };
  if (typeof value === "function") return alone(describeFunction(value), "special");
  if (isError(value)) return errorShape(p, value, keys);
  if (types.isRegExp(value)) return alone(RegExp.prototype.toString.call(value), "regexp");
  if (types.isDate(value)) return alone(Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString(), "date");
  if (types.isSet(value)) return holding(() => firstOf(p, value, value.size, (item) => p.child(item)), `(${value.size})`);
  if (types.isMap(value)) {
    return holding(() => firstOf<unknown[]>(p, value, value.size, ([key, item]) => `${p.child(key)} => ${p.child(item)}`), `(${value.size})`);
  }
  if (types.isWeakMap(value) || types.isWeakSet(value)) return holding(() => [p.style("<items unknown>", "special")]);
  if (types.isPromise(value)) return holding(() => settlement(p, value));
  if (types.isArrayBuffer(value)) return holding(() => memory(p, value));
  if (types.isDataView(value)) return holding(() => ["byteLength", "byteOffset", "buffer"].map((key) => `[${key}]: ${p.child(value[key])}`));
  if (types.isBoxedPrimitive(value)) {
    const plain = value.valueOf(), text = `[${label.trim()}: ${p.child(plain)}]`;
    return { label: "", alone: text, keys: keys.filter((key) => typeof plain !== "string" || !isIndex(key)) };
  }
  if (value instanceof URL) return holding(() => [`href: ${p.child(value.href)}`]);
  if (value instanceof URLSearchParams || value instanceof Headers) {
    return holding(() => Array.from(value, ([name, text]) => `${p.child(name)} => ${p.child(text)}`));
  }
  return { label, keys };
}
