// Between Node.js's streams and the Web's.
import { aborted } from "../errors";
import type { Done, Options } from "./base";
import { Duplex } from "./duplex";
import { finished } from "./finished";
import { Readable } from "./readable";
import { Writable } from "./writable";

export function fromWeb({ readable, writable }: Partial<ReadableWritablePair>, options?: Options): any {
  const reader = readable?.getReader(), writer = writable?.getWriter();
  const steps = {
    read: () => void reader!.read().then(({ done, value }) => stream.push(done ? null : value), (error) => stream.destroy(error)),
    write: (chunk: unknown, _: string, done: Done) => void writer!.write(chunk).then(() => done(), done),
    final: (done: Done) => void writer!.close().then(() => done(), done),
    destroy: (error: Error | null, done: Done) => void Promise.allSettled([reader?.cancel(error), writer?.abort(error)]).then(() => done(error)),
  };
  const stream: any = Reflect.construct(reader && writer ? Duplex : reader ? Readable : Writable, [{ ...options, ...steps }]);
  return stream;
}

export function toReadableStream(source: Readable): ReadableStream {
  const chunks = source.iterator(), { objectMode } = source._readableState;
  source.on("error", () => {}); // the next pull reports it
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(!objectMode && value instanceof Uint8Array ? new Uint8Array(value) : value);
    },
    cancel: (reason) => void source.destroy(reason ?? aborted()),
  });
}

export function toWritableStream(sink: Writable): WritableStream {
  const step = (begin: (done: Done) => void) => new Promise<void>((resolve, reject) => begin((error) => (error ? reject(error) : resolve())));
  return new WritableStream({
    start: (controller) => void finished(sink, { readable: false }, (error) => error && controller.error(error)),
    write: (chunk) => step((done) => sink.write(chunk, done)),
    close: () => step((done) => sink.end(done)),
    abort: (reason) => void sink.destroy(reason ?? aborted()),
  });
}
