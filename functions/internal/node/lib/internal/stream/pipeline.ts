import { aborted, coded, needType } from "../errors";
import { load } from "../native";
import type { Done, Options } from "./base";
import { finished } from "./finished";

/** Turns any stage but a function into one of Node.js's streams. */
function streamOf(stage: any): any {
  if (typeof stage?.on === "function") return stage;
  if (stage instanceof ReadableStream) return load("internal/stream/web").fromWeb({ readable: stage }, { objectMode: true });
  if (stage instanceof WritableStream) return load("internal/stream/web").fromWeb({ writable: stage }, { objectMode: true });
  if (stage?.readable instanceof ReadableStream) return load("internal/stream/web").fromWeb(stage, { objectMode: true });
  return load("internal/stream/iterate").from(stage);
}

/** Pipes each stage to the next. If one fails they are all destroyed. */
export function connect(stages: any[], { signal, end = true }: Options, callback: Done): unknown {
  needType("callback", callback, "function");
  if (stages.length === 1 && Array.isArray(stages[0])) stages = stages[0];
  if (stages.length < 2) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "streams" argument must be specified');

  const streams: any[] = [], controller = new AbortController();
  let running = 0, failure: Error | undefined, result: unknown, previous: any;
  const fail = (error: Error) => {
    if (failure && (failure as any).code !== "ERR_STREAM_PREMATURE_CLOSE") return;
    failure = error;
    controller.abort();
    for (const stream of streams) stream.destroy?.(error);
  };
  const abort = () => fail(aborted(signal));
  const stageOver = (error?: Error | null) => {
    if (error) fail(error);
    if (--running > 0) return;
    signal?.removeEventListener("abort", abort);
    queueMicrotask(() => callback(failure, result));
  };

  for (const [i, stage] of stages.entries()) {
    const last = i === stages.length - 1, called = typeof stage === "function";
    const made = called ? stage(...(previous ? [previous] : []), { signal: controller.signal }) : stage;
    if (last && called && typeof made?.then === "function") {
      running++;
      made.then((value: unknown) => ((result = value), streams.forEach((stream) => stream.resume?.()), stageOver()), stageOver);
      break;
    }
    const stream = streamOf(made), fed = previous && !called, kept = last && !end;
    streams.push(stream);
    if (fed) previous.pipe(stream, { end: !kept });
    if (last && called) stream.resume();
    if (kept) {
      stream.on("error", fail);
    } else {
      running++;
      finished(stream, { readable: !last || called, writable: Boolean(fed) }, stageOver);
    }
    previous = stream;
  }
  if (signal?.aborted) abort();
  else signal?.addEventListener("abort", abort);
  return previous;
}
