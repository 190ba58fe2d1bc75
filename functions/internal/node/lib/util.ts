import { coded, needType, unsupported, wrongType, wrongValue } from "./internal/errors";
import { formatWithOptions } from "./internal/format";
import { inspect } from "./internal/inspect";
import { colors, paint, stripEscapes } from "./internal/inspect-text";
import { builtinModule, load } from "./internal/native";
import { isError, types } from "./internal/types";

type Callback = (...args: any[]) => any;

const customPromisify = Symbol.for("nodejs.util.promisify.custom");
const format = (...args: unknown[]) => formatWithOptions({}, ...args);

function promisify(original: Callback & { [customPromisify]?: Callback }): Callback {
  needType("original", original, "function");
  let promised = original[customPromisify];
  if (promised) {
    needType("util.promisify.custom", promised, "function");
  } else if (original === setTimeout) {
    promised = load("timers/promises").wait;
  } else {
    promised = function (this: unknown, ...args: unknown[]) {
      return new Promise((resolve, reject) => {
        original.call(this, ...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value)));
      });
    };
    Object.defineProperties(Object.setPrototypeOf(promised, Object.getPrototypeOf(original)), Object.getOwnPropertyDescriptors(original));
  }
  return Object.defineProperty(promised, customPromisify, { value: promised, configurable: true });
}

function callbackify(original: Callback): Callback {
  needType("original", original, "function");
  return function (this: unknown, ...args: unknown[]) {
    const callback = args.pop() as Callback;
    needType("last argument", callback, "function");
    const later = (...outcome: unknown[]) => queueMicrotask(() => callback.apply(this, outcome)); // so that what it throws is reported
    const falsy = (reason: unknown) => Object.assign(coded(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), { reason });
    original.apply(this, args).then((value: unknown) => later(null, value), (reason: unknown) => later(reason || falsy(reason)));
  };
}

function inherits(child: Function, parent: Function): void {
  needType("ctor", child, "function");
  needType("superCtor", parent, "function");
  if (parent.prototype === undefined) throw wrongType("superCtor.prototype", "of type object", undefined);
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

function deprecate(fn: Callback, message: string, code?: string): Callback {
  needType("fn", fn, "function");
  let warned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!warned) console.warn(`${code ? `[${code}] ` : ""}DeprecationWarning: ${message}`);
    warned = true;
    return new.target ? Reflect.construct(fn, args, new.target) : fn.apply(this, args);
  }
  if (fn.prototype) deprecated.prototype = fn.prototype;
  return Object.setPrototypeOf(deprecated, fn);
}

/** Logs only if the var NODE_DEBUG names the section. */
function debuglog(section: string): Callback {
  const { NODE_DEBUG = "" } = (builtinModule("process") as { env: Record<string, string> }).env, name = section.toUpperCase();
  const matches = (wanted: string) => (wanted.endsWith("*") ? name.startsWith(wanted.slice(0, -1)) : name === wanted);
  const enabled = NODE_DEBUG.toUpperCase().split(",").some(matches);
  return Object.assign((...args: unknown[]) => void (enabled && console.debug(`${name}: ${format(...args)}`)), { enabled });
}

function styleText(style: string | string[], text: string): string {
  needType("text", text, "string");
  return [style].flat().reduceRight((styled, name) => {
    if (!Object.hasOwn(colors, name)) throw wrongValue("format", name);
    return paint(styled, colors[name]);
  }, text);
}

async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
}

const isType = (type: string) => (value: unknown) => typeof value === type;

export default {
  format, formatWithOptions, inspect, types, callbackify, inherits, deprecate, debuglog, styleText, aborted, TextEncoder, TextDecoder,
  debug: debuglog,
  promisify: Object.assign(promisify, { custom: customPromisify }),
  isDeepStrictEqual: (a: unknown, b: unknown) => load("internal/equal").deepEqual(a, b, "strict"),
  stripVTControlCharacters: (text: string) => (needType("str", text, "string"), stripEscapes(text)),
  toUSVString: (value: unknown) => `${value}`.toWellFormed(),

  // Deprecated, but old packages use them.
  _extend: Object.assign,
  log: (...args: unknown[]) => console.log(format(...args)),
  isArray: Array.isArray,
  isBoolean: isType("boolean"),
  isFunction: isType("function"),
  isNumber: isType("number"),
  isString: isType("string"),
  isSymbol: isType("symbol"),
  isUndefined: isType("undefined"),
  isNull: (value: unknown) => value === null,
  isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  isObject: (value: unknown) => typeof value === "object" && value !== null,
  isPrimitive: (value: unknown) => Object(value) !== value,
  isBuffer: (value: unknown) => load("internal/buffer").Buffer.isBuffer(value),
  isDate: types.isDate,
  isRegExp: types.isRegExp,
  isError,

  ...unsupported(
    "util",
    "MIMEParams MIMEType diff getCallSites getSystemErrorMap getSystemErrorMessage getSystemErrorName parseArgs parseEnv " +
      "transferableAbortController transferableAbortSignal",
  ),
};
