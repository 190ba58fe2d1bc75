import type { Listener } from "../emitter";
import { aborted, coded, needType, wrongType } from "../errors";
import { type Done, life, type Options } from "./base";

/** Calls back, once, when a stream has ended or failed. It returns what removes its listeners. */
export function finished(stream: any, options: Options | Done, callback?: Done): () => void {
  if (typeof options === "function") [options, callback] = [{}, options as Done];
  needType("callback", callback, "function");
  if (typeof stream?.on !== "function") throw wrongType("stream", "an instance of Stream", stream);
  const { readable = typeof stream.read === "function", writable = typeof stream.write === "function", signal } = (options ?? {}) as Options;
  let reading = readable && !stream.readableEnded, writing = writable && !stream.writableFinished, called = false;

  const settle = (error?: Error | null) => {
    if (called) return;
    called = true;
    signal?.removeEventListener("abort", abort);
    if (error) callback!.call(stream, error);
    else callback!.call(stream);
  };
  const abort = () => settle(aborted(signal));
  // A stream that is about to close is waited for, so that its resources are free by then.
  const closing = () => stream[life]?.autoDestroy && stream[life].emitClose && !stream.readable && !stream.writable && !stream.writableLength;
  const check = () => !reading && !writing && !closing() && settle();
  const closed = () => settle(stream.errored ?? (reading || writing ? coded(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close") : null));
  const listeners: Record<string, Listener> = {
    end: () => ((reading = false), check()),
    finish: () => ((writing = false), check()),
    error: settle,
    close: closed,
  };

  for (const [name, listener] of Object.entries(listeners)) stream.on(name, listener);
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) queueMicrotask(abort);
  else queueMicrotask(stream[life]?.closeEmitted || stream[life]?.errorEmitted ? closed : check);
  return () => {
    called = true;
    signal?.removeEventListener("abort", abort);
    for (const [name, listener] of Object.entries(listeners)) stream.removeListener(name, listener);
  };
}
