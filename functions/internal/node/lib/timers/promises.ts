import { aborted } from "../internal/errors";

interface Options {
  signal?: AbortSignal;
}

export function wait<T>(delay?: number, value?: T, { signal }: Options = {}): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw aborted(signal);
    const abort = () => (clearTimeout(timer), reject(aborted(signal!)));
    const timer = setTimeout(() => (signal?.removeEventListener("abort", abort), resolve(value)), delay);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

function every<T>(delay?: number, value?: T, options?: Options): AsyncIterableIterator<T | undefined> {
  return {
    next: async () => ({ value: await wait(delay, value, options), done: false }),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

export default {
  setTimeout: wait,
  setImmediate: <T>(value?: T, options?: Options) => wait(0, value, options),
  setInterval: every,
  scheduler: { wait: (delay: number, options?: Options) => wait(delay, undefined, options), yield: () => wait(0) },
};
