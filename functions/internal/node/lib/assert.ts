import { AssertionError, type Message, raise, spell } from "./internal/assertion";
import type { Mode } from "./internal/equal";
import { coded, needType, show, unsupported, wrongType } from "./internal/errors";
import { load } from "./internal/native";

/** What a function threw, if it did. It may have thrown undefined. */
type Thrown = [unknown] | undefined;

const deepEqual = (a: unknown, b: unknown, mode: Mode) => load("internal/equal").deepEqual(a, b, mode);
const looselyEqual = (a: unknown, b: unknown) => a == b || Object.is(a, b);

function comparison(operator: string, holds: (actual: unknown, expected: unknown) => boolean) {
  return (...args: [actual: unknown, expected: unknown, message?: Message]): void => {
    if (args.length < 2) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
    const [actual, expected, message] = args;
    if (!holds(actual, expected)) raise(message, { actual, expected, operator });
  };
}

function matcher(operator: string, wanted: boolean) {
  return (actual: string, expected: RegExp, message?: Message): void => {
    if (!(expected instanceof RegExp)) throw wrongType("regexp", "an instance of RegExp", expected);
    if (typeof actual === "string" && expected.test(actual) === wanted) return;
    const verdict = wanted ? "did not match" : "was expected to not match";
    raise(message, { actual, expected, operator, message: `The input ${verdict} the regular expression ${expected}. Input:\n\n${spell(actual)}\n` });
  };
}

/** Says how an error falls short of a pattern, a class, a predicate or an object of properties. */
function mismatch(error: any, expected: any): string | undefined {
  if (expected instanceof RegExp) {
    return expected.test(String(error)) ? undefined : `The input did not match the regular expression ${expected}. Input:\n\n${spell(String(error))}\n`;
  }
  if (typeof expected === "function") {
    if (expected.prototype && error instanceof expected) return undefined;
    if (expected === Error || Error.isPrototypeOf(expected)) return `The error is expected to be an instance of "${expected.name}". Received ${show(String(error))}`;
    return expected.call({}, error) === true ? undefined : 'The validation function is expected to return "true"';
  }
  if (typeof expected !== "object") throw wrongType("error", "of type function or an instance of Error, RegExp, or Object", expected);
  for (const key of [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])]) {
    const got = error?.[key], wanted = expected[key];
    if (typeof got === "string" && wanted instanceof RegExp && wanted.test(got)) continue;
    if (!(key in Object(error)) || !deepEqual(got, wanted, "strict")) return `The error's ${key} is expected to be ${spell(wanted)}. Received ${spell(got)}`;
  }
}

function expectError(operator: string, noun: string, thrown: Thrown, expected?: any, message?: Message): void {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (!thrown) {
    const text = `Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`;
    raise(message instanceof Error ? message : text, { expected, operator });
  }
  const fault = expected === undefined || expected === null ? undefined : mismatch(thrown[0], expected);
  if (fault) raise(message, { actual: thrown[0], expected, operator, message: fault });
}

function expectNoError(operator: string, noun: string, thrown: Thrown, expected?: any, message?: Message): void {
  if (!thrown) return;
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (expected && mismatch(thrown[0], expected)) throw thrown[0];
  raise(`Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${(thrown[0] as Error)?.message}"`, { actual: thrown[0], expected, operator });
}

function exceptionOf(fn: () => unknown): Thrown {
  needType("fn", fn, "function");
  try {
    fn();
  } catch (error) {
    return [error];
  }
}

async function rejectionOf(source: any): Promise<Thrown> {
  const promise = typeof source === "function" ? source() : source;
  if (typeof promise?.then === "function") return promise.then(() => undefined, (error: unknown) => [error]);
  if (promise !== source) throw coded(TypeError, "ERR_INVALID_RETURN_VALUE", `Expected the "promiseFn" function to return a Promise. Received ${show(promise)}`);
  throw wrongType("promiseFn", "of type function or an instance of Promise", source);
}

function ok(...args: [value?: unknown, message?: Message]): void {
  if (args[0]) return;
  const fault = args.length === 0 ? "No value argument passed to `assert.ok()`" : "The expression evaluated to a falsy value";
  raise(args[1], { actual: args[0], expected: true, operator: "==", message: fault });
}

type Expectation = [expected?: unknown, message?: Message];

const assertions = {
  AssertionError,
  ok,
  equal: comparison("==", looselyEqual),
  notEqual: comparison("!=", (a, b) => !looselyEqual(a, b)),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", (a, b) => !Object.is(a, b)),
  deepEqual: comparison("deepEqual", (a, b) => deepEqual(a, b, "loose")),
  notDeepEqual: comparison("notDeepEqual", (a, b) => !deepEqual(a, b, "loose")),
  deepStrictEqual: comparison("deepStrictEqual", (a, b) => deepEqual(a, b, "strict")),
  notDeepStrictEqual: comparison("notDeepStrictEqual", (a, b) => !deepEqual(a, b, "strict")),
  partialDeepStrictEqual: comparison("partialDeepStrictEqual", (a, b) => deepEqual(a, b, "partial")),
  match: matcher("match", true),
  doesNotMatch: matcher("doesNotMatch", false),
  throws: (fn: () => unknown, ...rest: Expectation) => expectError("throws", "exception", exceptionOf(fn), ...rest),
  doesNotThrow: (fn: () => unknown, ...rest: Expectation) => expectNoError("doesNotThrow", "exception", exceptionOf(fn), ...rest),
  rejects: async (source: unknown, ...rest: Expectation) => expectError("rejects", "rejection", await rejectionOf(source), ...rest),
  doesNotReject: async (source: unknown, ...rest: Expectation) => expectNoError("doesNotReject", "rejection", await rejectionOf(source), ...rest),
  fail: (message?: Message) => raise(message, { operator: "fail", message: "Failed" }),
  ifError(actual: any): void {
    if (actual === undefined || actual === null) return;
    raise(`ifError got unwanted exception: ${actual.message || spell(actual)}`, { actual, expected: null, operator: "ifError" });
  },
  ...unsupported("assert", "CallTracker"),
};

export const strict = Object.assign((...args: Parameters<typeof ok>) => ok(...args), assertions, {
  equal: assertions.strictEqual,
  notEqual: assertions.notStrictEqual,
  deepEqual: assertions.deepStrictEqual,
  notDeepEqual: assertions.notDeepStrictEqual,
});
Object.assign(strict, { strict });

export default Object.assign(ok, assertions, { strict });
