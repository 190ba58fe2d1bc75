import { aborted, coded, wrongType } from "../errors";
import type { Done, Options } from "./base";
import { finished } from "./finished";
import { Readable } from "./readable";

export async function* iterate(stream: Readable, destroyOnReturn: boolean): AsyncGenerator<any> {
  let wake = () => {}, outcome: Error | null | undefined;
  const readable = () => wake();
  stream.on("readable", readable);
  const forget = finished(stream, { writable: false }, (error) => ((outcome = error ?? null), wake()));
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (outcome) throw outcome;
      else if (outcome === null) return;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    if (outcome === undefined && destroyOnReturn) {
      stream.destroy(aborted());
    } else {
      stream.off("readable", readable);
      forget();
    }
  }
}

export function from(source: any, options?: Options): Readable {
  if (typeof source === "string" || source instanceof Uint8Array) source = [source];
  const iterator: AsyncIterator<unknown> | undefined = (source?.[Symbol.asyncIterator] ?? source?.[Symbol.iterator])?.call(source);
  if (!iterator) throw wrongType("iterable", "an instance of Iterable", source);

  const advance = async () => {
    const { done, value } = await iterator.next(), chunk = done ? null : await value;
    if (chunk === null && !done) throw coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
    stream.push(chunk);
  };
  const stream: Readable = Reflect.construct(Readable, [
    {
      objectMode: true,
      highWaterMark: 1,
      ...options,
      read: () => void advance().catch((error) => stream.destroy(error)),
      destroy: (error: Error | null, done: Done) => void Promise.resolve(iterator.return?.()).then(() => done(error), done),
    },
  ]);
  return stream;
}
