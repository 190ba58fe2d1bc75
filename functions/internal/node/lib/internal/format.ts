import { inspect, type Options } from "./inspect";

const number = (value: number) => (Object.is(value, -0) ? "-0" : String(value));

function numeric(value: any, convert: (value: any) => number): string {
  if (typeof value === "bigint") return `${value}n`;
  return typeof value === "symbol" ? "NaN" : number(convert(value));
}

/** Whether the author of an object's class said how it should read. */
function describesItself(value: any): boolean {
  const isAuthored = (method: unknown) => typeof method === "function" && !Function.prototype.toString.call(method).includes("[native code]");
  return isAuthored(value.toString) || isAuthored(value[Symbol.toPrimitive]);
}

function string(value: any, options: Partial<Options>): string {
  if (typeof value === "number" || typeof value === "bigint") return numeric(value, Number);
  if (typeof value !== "object" || value === null || value instanceof URL || describesItself(value)) return String(value);
  return inspect(value, { ...options, depth: 0, colors: false, compact: 3 });
}

function json(value: unknown): string {
  try {
    return String(JSON.stringify(value));
  } catch (error) {
    if (error instanceof TypeError && error.message.includes("circular")) return "[Circular]";
    throw error;
  }
}

const verbs: Record<string, (value: any, options: Partial<Options>) => string> = {
  s: string,
  j: json,
  d: (value) => numeric(value, Number),
  i: (value) => numeric(value, parseInt),
  f: (value) => (typeof value === "symbol" ? "NaN" : number(parseFloat(value))),
  o: (value, options) => inspect(value, { ...options, showHidden: true, depth: 4 }),
  O: (value, options) => inspect(value, options),
  c: () => "", // a style, for a browser's console
};

export function formatWithOptions(options: Partial<Options>, ...args: unknown[]): string {
  const words: string[] = [];
  if (typeof args[0] === "string" && args.length > 1) {
    const template = args.shift() as string;
    words.push(template.replace(/%[sjdifoOc%]/g, (mark) => (mark === "%%" ? "%" : args.length > 0 ? verbs[mark[1]](args.shift(), options) : mark)));
  }
  return [...words, ...args.map((arg) => (typeof arg === "string" ? arg : inspect(arg, options)))].join(" ");
}
