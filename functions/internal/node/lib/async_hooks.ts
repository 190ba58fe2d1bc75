import { needType, unsupported } from "./internal/errors";
import { type Context, getContext, setContext } from "./internal/native";

type Callback = (...args: any[]) => unknown;

function within(context: Context, fn: Callback, self: unknown, args: unknown[]): unknown {
  const outer = getContext();
  setContext(context);
  try {
    return Reflect.apply(fn, self, args);
  } finally {
    setContext(outer);
  }
}

function bind(context: Context, fn: Callback, self?: unknown): Callback {
  needType("fn", fn, "function");
  const bound = function (this: unknown, ...args: unknown[]) {
    return within(context, fn, self === undefined ? this : self, args);
  };
  return Object.defineProperty(bound, "length", { value: fn.length });
}

// A context is never changed, only replaced, so a promise keeps the one it saw.
class AsyncLocalStorage<T> {
  readonly #defaultValue: T | undefined;
  readonly #name: string;

  constructor(options: { defaultValue?: T; name?: string } = {}) {
    this.#defaultValue = options.defaultValue;
    this.#name = options.name ?? "";
  }

  static bind(fn: Callback): Callback {
    return bind(getContext(), fn);
  }

  static snapshot(): Callback {
    return bind(getContext(), (fn: Callback, ...args: unknown[]) => fn(...args));
  }

  get name(): string {
    return this.#name;
  }

  getStore(): T | undefined {
    const context = getContext();
    return context?.has(this) ? (context.get(this) as T) : this.#defaultValue;
  }

  run(store: T | undefined, fn: Callback, ...args: unknown[]): unknown {
    return within(new Map(getContext()).set(this, store), fn, undefined, args);
  }

  exit(fn: Callback, ...args: unknown[]): unknown {
    return this.run(undefined, fn, ...args);
  }
}

// Cloudflare leaves these out as well.
Object.assign(AsyncLocalStorage.prototype, unsupported("async_hooks", "enterWith disable"));

class AsyncResource {
  readonly #context = getContext();

  constructor(type: string) {
    if (type !== undefined) needType("type", type, "string");
  }

  static bind(fn: Callback, _type?: string, self?: unknown): Callback {
    return bind(getContext(), fn, self);
  }

  bind(fn: Callback, self?: unknown): Callback {
    return bind(this.#context, fn, self);
  }

  runInAsyncScope(fn: Callback, self?: unknown, ...args: unknown[]): unknown {
    return within(this.#context, fn, self, args);
  }

  /** There are no hooks to tell. */
  emitDestroy(): this {
    return this;
  }
}

export default {
  AsyncLocalStorage,
  AsyncResource,
  ...unsupported("async_hooks", "createHook executionAsyncId executionAsyncResource triggerAsyncId"),
};
