import { load } from "./native";

interface Failure {
  message?: string;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
}

const headings: Record<string, string> = {
  strictEqual: "Expected values to be strictly equal:",
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  partialDeepStrictEqual: "Expected values to be partially and strictly deep-equal:",
  deepEqual: "Expected values to be loosely deep-equal:",
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notDeepEqual: 'Expected "actual" not to be loosely deep-equal to:',
};

export const spell = (value: unknown): string => load("internal/inspect").inspect(value, { compact: false, sorted: true, depth: 20 });

/** Marks the lines between those that both texts begin and end with. */
function difference(actual: string, expected: string): string {
  const a = actual.split("\n"), b = expected.split("\n"), most = Math.min(a.length, b.length);
  let head = 0, tail = 0;
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const marked = (mark: string, lines: string[], from: number, to: number) => lines.slice(from, to).map((line) => `${mark} ${line}\n`).join("");
  return marked(" ", a, 0, head) + marked("+", a, head, a.length - tail) + marked("-", b, head, b.length - tail) + marked(" ", a, a.length - tail, a.length);
}

function explain({ actual, expected, operator = "" }: Failure): string {
  const a = spell(actual), b = spell(expected), heading = headings[operator];
  if (!heading) return `${a} ${operator} ${b}`;
  if (operator.startsWith("not")) return `${heading}${a.length > 5 ? "\n\n" : " "}${a}`;
  if (operator === "deepEqual") return `${heading}\n\n${a}\n\nshould loosely deep-equal\n\n${b}`;
  if (a === b) return `Values have same structure but are not reference-equal:\n\n${a}\n`;
  if (a.length + b.length <= 12 && !(a + b).includes("\n")) return `${heading}\n\n${a} !== ${b}\n`;
  return `${heading}\n+ actual - expected\n\n${difference(a, b)}`;
}

export class AssertionError extends Error {
  constructor(failure: Failure) {
    const { message, actual, expected, operator } = failure;
    super(message ?? explain(failure));
    Object.defineProperty(this, "name", { value: "AssertionError", writable: true, configurable: true });
    Object.assign(this, { generatedMessage: message === undefined || message === null, code: "ERR_ASSERTION", actual, expected, operator });
  }

  override toString(): string {
    return `${this.name} [ERR_ASSERTION]: ${this.message}`;
  }
}

export type Message = string | Error | undefined;

/** Throws the caller's error, or one with the caller's message, or one that explains itself. */
export function raise(message: Message, failure: Failure): never {
  if (message instanceof Error) throw message;
  throw Object.assign(new AssertionError({ ...failure, message: message ?? failure.message }), { generatedMessage: message === undefined });
}
