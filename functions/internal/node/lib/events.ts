import { checkMaxListeners, type Emitter, EventEmitter, type Listener, type Name } from "./internal/emitter";
import { aborted, needType, unsupported, wrongType } from "./internal/errors";

type Source = Emitter | EventTarget;

const isEmitter = (source: any): source is Emitter & { on: Emitter["addListener"] } => typeof source?.on === "function";

/** Listeners, on emitters and event targets alike, that end together. */
class Subscriptions {
  readonly #undo: (() => void)[] = [];

  add(source: Source, name: Name, listener: Listener): void {
    if (isEmitter(source)) {
      source.on(name, listener);
      this.#undo.push(() => source.removeListener(name, listener));
    } else if (source instanceof EventTarget) {
      source.addEventListener(name as string, listener);
      this.#undo.push(() => source.removeEventListener(name as string, listener));
    } else {
      throw wrongType("emitter", "an instance of EventEmitter", source);
    }
  }

  /** Calls fail for the emitter's errors, unless those are what is awaited, and for the signal's abort. */
  addFailures(source: Source, name: Name, signal: AbortSignal | undefined, fail: (error: unknown) => void): void {
    if (name !== "error" && isEmitter(source)) this.add(source, "error", fail);
    if (signal) this.add(signal, "abort", () => fail(aborted(signal)));
  }

  end(): void {
    for (const undo of this.#undo.splice(0)) undo();
  }
}

function once(source: Source, name: Name, { signal }: { signal?: AbortSignal } = {}): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw aborted(signal);
    const subscriptions = new Subscriptions();
    subscriptions.add(source, name, (...args) => (subscriptions.end(), resolve(args)));
    subscriptions.addFailures(source, name, signal, (error) => (subscriptions.end(), reject(error)));
  });
}

function on(source: Source, name: Name, { signal, close = [] }: { signal?: AbortSignal; close?: Name[] } = {}): AsyncIterableIterator<unknown[]> {
  if (signal?.aborted) throw aborted(signal);
  const subscriptions = new Subscriptions();
  const events: unknown[][] = [];
  const waiting: PromiseWithResolvers<IteratorResult<unknown[]>>[] = [];
  const done = { value: undefined, done: true } as const;
  let failure: [unknown] | undefined, ended = false;

  const end = () => {
    ended = true;
    subscriptions.end();
    for (const next of waiting.splice(0)) next.resolve(done);
  };
  const fail = (error: unknown) => {
    if (waiting.length > 0) waiting.shift()!.reject(error);
    else failure = [error];
    end();
  };
  subscriptions.add(source, name, (...value) => (waiting.length > 0 ? waiting.shift()!.resolve({ value, done: false }) : events.push(value)));
  subscriptions.addFailures(source, name, signal, fail);
  for (const last of close) subscriptions.add(source, last, end);

  return {
    next() {
      if (events.length > 0) return Promise.resolve({ value: events.shift()!, done: false });
      if (failure?.length) return Promise.reject(failure.pop());
      if (ended) return Promise.resolve(done);
      waiting.push(Promise.withResolvers());
      return waiting.at(-1)!.promise;
    },
    return: async () => (end(), done),
    throw: async (error) => (fail(error), done),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

function addAbortListener(signal: AbortSignal, listener: Listener): Disposable {
  if (!(signal instanceof AbortSignal)) throw wrongType("signal", "an instance of AbortSignal", signal);
  needType("listener", listener, "function");
  if (signal.aborted) queueMicrotask(() => listener());
  else signal.addEventListener("abort", listener, { once: true });
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}

function needEmitter(source: Source): Emitter {
  if (isEmitter(source)) return source;
  throw wrongType("emitter", "an instance of EventEmitter", source);
}

export default Object.assign(EventEmitter, {
  EventEmitter,
  once,
  on,
  addAbortListener,
  getEventListeners: (source: Source, name: Name) => needEmitter(source).listeners(name),
  listenerCount: (source: Source, name: Name) => needEmitter(source).listenerCount(name),
  // An EventTarget has no limit here, and never warns.
  getMaxListeners: (source: Source) => (source instanceof EventTarget ? 0 : needEmitter(source).getMaxListeners()),
  setMaxListeners(count: number = EventEmitter.defaultMaxListeners, ...sources: Source[]): void {
    checkMaxListeners(count);
    if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
    for (const source of sources) {
      if (!(source instanceof EventTarget)) needEmitter(source).setMaxListeners(count);
    }
  },
  ...unsupported("events", "EventEmitterAsyncResource"),
});
