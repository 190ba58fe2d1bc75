import { load } from "./native";

/** Makes an error with the code by which callers tell Node.js's errors apart. */
export function coded(Kind: new (message: string) => Error, code: string, message: string): Error {
  return Object.assign(new Kind(message), { code });
}

export function show(value: unknown): string {
  const text = load("internal/inspect").inspect(value, { depth: -1, maxStringLength: 25 });
  return text.length > 128 ? `${text.slice(0, 128)}...` : text;
}

function describe(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value !== "object") return `type ${typeof value} (${show(value)})`;
  return value.constructor?.name ? `an instance of ${value.constructor.name}` : show(value);
}

export function wrongType(name: string, expected: string, value: unknown): Error {
  return coded(TypeError, "ERR_INVALID_ARG_TYPE", `The "${name}" argument must be ${expected}. Received ${describe(value)}`);
}

export function wrongValue(name: string, value: unknown): Error {
  return coded(TypeError, "ERR_INVALID_ARG_VALUE", `The argument '${name}' is invalid. Received ${show(value)}`);
}

export function outOfRange(name: string, range: string, value: unknown): Error {
  return coded(RangeError, "ERR_OUT_OF_RANGE", `The value of "${name}" is out of range. It must be ${range}. Received ${show(value)}`);
}

export function aborted(signal?: AbortSignal): Error {
  const error = new Error("The operation was aborted", signal && { cause: signal.reason });
  return Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

export function needType(name: string, value: unknown, type: "string" | "number" | "function" | "bigint"): void {
  if (typeof value !== type) throw wrongType(name, `of type ${type}`, value);
}

export function needInteger(name: string, value: number, min: number, max: number): number {
  needType(name, value, "number");
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  return value;
}

/**
 * Stands in for the exports that Node.js has and ledge lacks. A package can
 * then import or extend one, and hears what is wrong if it ever uses it.
 */
export function unsupported(module: string, names: string): Record<string, () => never> {
  const refuse = (name: string) =>
    function (): never {
      throw coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", `${name} of node:${module} is not supported`);
    };
  return Object.fromEntries(names.split(" ").map((name) => [name, refuse(name)]));
}
