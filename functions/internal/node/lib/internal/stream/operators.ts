// The methods that a Readable shares with arrays. Each takes one chunk at a time.
import { aborted, coded, needType } from "../errors";
import { from } from "./iterate";
import type { Readable } from "./readable";

type Options = { signal?: AbortSignal };
type Step = (chunk: any, options: Options) => any;

/** Yields each chunk with what fn makes of it. */
function judged(stream: Readable, fn: Step, { signal }: Options = {}): AsyncGenerator<[chunk: any, result: any]> {
  needType("fn", fn, "function");
  return (async function* () {
    for await (const chunk of stream) {
      if (signal?.aborted) throw aborted(signal);
      yield [chunk, await fn(chunk, { signal })] as [any, any];
    }
  })();
}

/** Makes a stream of what expand gives for each chunk and its result. */
function derive(pairs: AsyncGenerator<[any, any]>, expand: (chunk: any, result: any) => Iterable<unknown> | AsyncIterable<unknown>): Readable {
  return from(
    (async function* () {
      for await (const [chunk, result] of pairs) {
        for await (const item of expand(chunk, result)) yield item;
      }
    })(),
  );
}

export const map = (stream: Readable, fn: Step, options?: Options) => derive(judged(stream, fn, options), (_, result) => [result]);
export const flatMap = (stream: Readable, fn: Step, options?: Options) => derive(judged(stream, fn, options), (_, result) => result);
export const filter = (stream: Readable, fn: Step, options?: Options) => derive(judged(stream, fn, options), (chunk, kept) => (kept ? [chunk] : []));
export const drop = (stream: Readable, count: number, options?: Options) => filter(stream, () => count-- <= 0, options);

export function take(stream: Readable, count: number, options?: Options): Readable {
  return from(
    (async function* () {
      for await (const [chunk, left] of judged(stream, () => --count, options)) {
        if (left >= 0) yield chunk;
        if (left <= 0) return;
      }
    })(),
  );
}

async function first(stream: Readable, fn: Step, options: Options | undefined, wanted: boolean): Promise<[chunk: unknown] | undefined> {
  for await (const [chunk, result] of judged(stream, fn, options)) {
    if (Boolean(result) === wanted) return [chunk];
  }
}

export const find = async (stream: Readable, fn: Step, options?: Options) => (await first(stream, fn, options, true))?.[0];
export const some = async (stream: Readable, fn: Step, options?: Options) => Boolean(await first(stream, fn, options, true));
export const every = async (stream: Readable, fn: Step, options?: Options) => !(await first(stream, fn, options, false));

export async function forEach(stream: Readable, fn: Step, options?: Options): Promise<void> {
  for await (const _ of judged(stream, fn, options));
}

export async function toArray(stream: Readable, options?: Options): Promise<unknown[]> {
  const chunks: unknown[] = [];
  await forEach(stream, (chunk) => chunks.push(chunk), options);
  return chunks;
}

export async function reduce(stream: Readable, fn: (sum: any, chunk: any) => any, ...[initial, options]: [unknown?, Options?]): Promise<unknown> {
  let sum = initial, started = arguments.length > 2;
  const add = async (chunk: unknown) => {
    sum = started ? await fn(sum, chunk) : chunk;
    started = true;
  };
  await forEach(stream, add, options);
  if (!started) throw coded(TypeError, "ERR_MISSING_ARGS", "Reduce of an empty stream requires an initial value");
  return sum;
}
