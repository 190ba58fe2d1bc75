import { labelOf, type Shape, shapeOf } from "./inspect-shape";
import { colors, inColumns, paint, plural, quote, stripEscapes, styles } from "./inspect-text";

const custom = Symbol.for("nodejs.util.inspect.custom");

const defaultOptions = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  /** An object may be put on one line if it has fewer levels inside it than this. */
  compact: 3 as number | boolean,
  sorted: false as boolean | ((a: string, b: string) => number),
  getters: false,
  numericSeparator: false,
};

export type Options = typeof defaultOptions;

export class Printer {
  readonly #path: object[] = []; // the objects that are being printed, outermost first
  readonly #cycles = new Map<object, number>();
  #lastLevel = 0; // of the object most recently opened

  constructor(readonly options: Options) {}

  get #margin(): number {
    return 2 * this.#path.length;
  }

  style(text: string, style: string): string {
    const color = this.options.colors && colors[styles[style]];
    return color ? paint(text, color) : text;
  }

  indented(text: string): string {
    return text.replaceAll("\n", `\n${" ".repeat(this.#margin)}`);
  }

  child(value: any): string {
    switch (typeof value) {
      case "string":
        return this.#string(value);
      case "number":
      case "bigint":
        return this.style(this.#number(value), typeof value);
      case "object":
      case "function":
        return value === null ? this.style("null", "null") : (this.#customized(value) ?? this.#object(value));
      default:
        return this.style(String(value), typeof value);
    }
  }

  member(holder: object, key: PropertyKey): string {
    const { get, set, value } = Object.getOwnPropertyDescriptor(holder, key) ?? {};
    if (!get && !set) return this.child(value);
    const kind = [get && "Getter", set && "Setter"].filter(Boolean).join("/");
    return this.style(get && this.options.getters ? `[${kind}: ${this.child(get.call(holder))}]` : `[${kind}]`, "special");
  }

  #number(value: number | bigint): string {
    let text = Object.is(value, -0) ? "-0" : String(value);
    if (this.options.numericSeparator) text = text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, "_"));
    return typeof value === "bigint" ? `${text}n` : text;
  }

  #string(whole: string): string {
    const { maxStringLength, breakLength, compact } = this.options;
    const text = whole.slice(0, maxStringLength), more = whole.length - text.length;
    const tooLong = compact !== true && text.length > 16 && text.length > breakLength - this.#margin - 4;
    const lines = tooLong ? text.match(/[^\n]*\n|[^\n]+/g)! : [text];
    const quoted = lines.map((line) => this.style(quote(line), "string")).join(this.indented(" +\n  "));
    return more > 0 ? `${quoted}... ${plural(more, "more character")}` : quoted;
  }

  #customized(value: any): string | undefined {
    const method = this.options.customInspect && value[custom];
    if (typeof method !== "function" || method === inspect || value.constructor?.prototype === value) return undefined;
    const depth = this.options.depth - this.#path.length;
    const result = method.call(value, depth, { ...this.options, depth, stylize: this.style.bind(this) }, inspect);
    if (result === value) return undefined;
    return typeof result === "string" ? this.indented(result) : this.child(result);
  }

  #object(value: object): string {
    if (this.#path.includes(value)) {
      if (!this.#cycles.has(value)) this.#cycles.set(value, this.#cycles.size + 1);
      return this.style(`[Circular *${this.#cycles.get(value)}]`, "special");
    }
    const shape = shapeOf(this, value), level = this.#path.length;
    if (shape.keys.length === 0) {
      if (shape.alone !== undefined) return shape.alone;
      if (!shape.items || (value as any).length === 0 || (value as any).size === 0) return shape.label + (shape.isList ? "[]" : "{}");
    }
    if (level > this.options.depth) {
      const name = labelOf(value, Array.isArray(value) ? "Array" : "Object").trimEnd();
      return this.style(name.startsWith("[") ? name : `[${name}]`, "special");
    }

    this.#path.push(value);
    this.#lastLevel = level;
    const items = shape.items?.() ?? [], properties = shape.keys.map((key) => `${this.#key(value, key)}: ${this.member(value, key)}`);
    this.#path.pop();

    const { sorted } = this.options, entries = [...items, ...(sorted && shape.isList ? properties.sort() : properties)];
    if (sorted && !shape.isList) entries.sort(sorted === true ? undefined : sorted);
    const reference = this.#cycles.has(value) ? `${this.style(`<ref *${this.#cycles.get(value)}>`, "special")} ` : "";
    return this.#enclose(value, shape, reference + (shape.alone === undefined ? shape.label : `${shape.alone} `), entries);
  }

  #key(holder: object, key: string | symbol): string {
    if (typeof key === "symbol") return `[${this.style(key.toString(), "symbol")}]`;
    if (!Object.prototype.propertyIsEnumerable.call(holder, key)) return `[${key}]`;
    if (key === "__proto__") return "['__proto__']";
    return /^[a-zA-Z_]\w*$/.test(key) ? key : this.style(quote(key), "string");
  }

  /** Puts the entries in brackets: on one line if they fit, and otherwise in columns or one to a line. */
  #enclose(value: any, { isList }: Shape, label: string, entries: string[]): string {
    const [open, close] = isList ? "[]" : "{}", { compact, breakLength } = this.options;
    const levels = compact === true ? Infinity : Number(compact), room = breakLength - this.#margin;

    let lines = entries;
    if (isList && compact !== true && levels > 0 && entries.length > 6) {
      const count = entries.length > this.options.maxArrayLength ? entries.length - 1 : entries.length; // without "... more items"
      const numeric = entries.every((_, i) => typeof value[i] === "number" || typeof value[i] === "bigint");
      lines = [...inColumns(entries.slice(0, count), room, levels * 4, numeric), ...entries.slice(count)];
    }
    if (lines.length === entries.length && this.#lastLevel - this.#path.length < levels) {
      const line = `${label}${open} ${entries.join(", ")} ${close}`, slack = 9;
      if (!line.includes("\n") && stripEscapes(line).length + slack <= room) return line;
    }
    const newline = this.indented("\n");
    return `${label}${open}${newline}  ${lines.join(`,${newline}  `)}${newline}${close}`;
  }
}

function print(value: unknown, given?: Partial<Options> | boolean, depth?: number, colors?: boolean): string {
  const options: Record<string, unknown> = { ...inspect.defaultOptions };
  for (const [name, setting] of Object.entries(typeof given === "object" ? (given ?? {}) : { showHidden: given, depth, colors })) {
    if (setting !== undefined) options[name] = setting;
  }
  for (const limit of ["depth", "maxArrayLength", "maxStringLength"]) options[limit] ??= Infinity;
  return new Printer(options as Options).child(value);
}

export const inspect = Object.assign(print, { custom, defaultOptions, colors, styles });
