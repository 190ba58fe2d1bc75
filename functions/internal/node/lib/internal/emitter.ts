// Packages inherit from EventEmitter in every way there has ever been: by
// `extends`, by calling it on `this`, and by copying its prototype without
// calling it at all. So it is a plain function, and its state is made on demand
// under the names that Node.js uses.
import { coded, needType, outOfRange, show } from "./errors";

export type Name = string | symbol;
export type Listener = ((...args: any[]) => any) & { listener?: Listener };

interface State {
  _events?: Record<Name, Listener | Listener[] | undefined>;
  _eventsCount: number;
  _maxListeners?: number;
  [captures]?: boolean;
}
export type Emitter = State & typeof methods;

const captures = Symbol("captureRejections");
const warned = new WeakSet<object>();

export const EventEmitter = Object.assign(
  function (this: Emitter, options?: { captureRejections?: boolean }) {
    if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) reset(this);
    this._maxListeners ??= undefined;
    if (options?.captureRejections || defaults().captureRejections) this[captures] = true;
  } as unknown as new (options?: { captureRejections?: boolean }) => Emitter,
  {
    defaultMaxListeners: 10,
    captureRejections: false,
    captureRejectionSymbol: Symbol.for("nodejs.rejection"),
    errorMonitor: Symbol("events.errorMonitor"),
  },
);

Object.defineProperty(EventEmitter, "name", { value: "EventEmitter" });

const defaults = (): { captureRejections: boolean } => EventEmitter;

function reset(emitter: State): NonNullable<State["_events"]> {
  emitter._eventsCount = 0;
  return (emitter._events = Object.create(null));
}

/** Returns a copy, which listeners that come or go during an emit do not disturb. */
function listenersOf(emitter: State, name: Name): Listener[] {
  const held = emitter._events?.[name];
  return held === undefined ? [] : typeof held === "function" ? [held] : held.slice();
}

function add(emitter: Emitter, name: Name, listener: Listener, first: boolean): Emitter {
  needType("listener", listener, "function");
  if (emitter._events?.newListener) emitter.emit("newListener", name, listener.listener ?? listener);
  const events = emitter._events ?? reset(emitter);
  let held = events[name];
  if (held === undefined) {
    events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  if (typeof held === "function") held = events[name] = [held];
  if (first) held.unshift(listener);
  else held.push(listener);

  const most = methods.getMaxListeners.call(emitter);
  if (most > 0 && held.length > most && !warned.has(held)) {
    warned.add(held);
    console.warn(`MaxListenersExceededWarning: ${held.length} ${String(name)} listeners were added. Use setMaxListeners() to allow more than ${most}`);
  }
  return emitter;
}

function onlyOnce(emitter: Emitter, name: Name, listener: Listener): Listener {
  needType("listener", listener, "function");
  let called = false;
  const wrapper: Listener = (...args) => {
    if (called) return;
    called = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, args);
  };
  return Object.assign(wrapper, { listener });
}

function reportRejection(emitter: any, error: unknown, name: Name, args: unknown[]): void {
  const handler = emitter[EventEmitter.captureRejectionSymbol];
  if (typeof handler === "function") return handler.call(emitter, error, name, ...args);
  emitter[captures] = false; // or a failing error listener would be called for ever
  try {
    emitter.emit("error", error);
  } finally {
    emitter[captures] = true;
  }
}

export function checkMaxListeners(count: number): number {
  needType("setMaxListeners", count, "number");
  if (!(count >= 0)) throw outOfRange("setMaxListeners", ">= 0", count);
  return count;
}

const methods = {
  addListener(name: Name, listener: Listener): any {
    return add(this as Emitter, name, listener, false);
  },
  prependListener(name: Name, listener: Listener): any {
    return add(this as Emitter, name, listener, true);
  },
  once(name: Name, listener: Listener): any {
    (this as any).on(name, onlyOnce(this as Emitter, name, listener));
    return this;
  },
  prependOnceListener(name: Name, listener: Listener): any {
    return this.prependListener(name, onlyOnce(this as Emitter, name, listener));
  },

  removeListener(this: any, name: Name, listener: Listener): any {
    needType("listener", listener, "function");
    const held = this._events?.[name];
    const all: Listener[] = typeof held === "function" ? [held] : (held ?? []);
    const at = all.findLastIndex((each) => each === listener || each.listener === listener);
    if (at < 0) return this;
    all.splice(at, 1);
    if (all.length === 1) this._events[name] = all[0];
    if (all.length === 0) {
      delete this._events[name];
      this._eventsCount--;
    }
    if (this._events.removeListener) this.emit("removeListener", name, listener.listener ?? listener);
    return this;
  },
  removeAllListeners(...names: [Name?]): any {
    const all = names.length > 0 ? [names[0]!] : [...this.eventNames().filter((name) => name !== "removeListener"), "removeListener"];
    for (const name of all) {
      for (const listener of listenersOf(this as Emitter, name).reverse()) this.removeListener(name, listener);
    }
    return this;
  },

  emit(this: any, name: Name, ...args: unknown[]): boolean {
    if (name === "error" && this._events?.[EventEmitter.errorMonitor]) this.emit(EventEmitter.errorMonitor, ...args);
    const listeners = listenersOf(this, name);
    if (name === "error" && listeners.length === 0) {
      if (args[0] instanceof Error) throw args[0];
      throw Object.assign(coded(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${show(args[0])})`), { context: args[0] });
    }
    for (let i = 0; i < listeners.length; i++) {
      const result = listeners[i].apply(this, args);
      if (this[captures] && typeof result?.then === "function") {
        result.then(undefined, (error: unknown) => queueMicrotask(() => reportRejection(this, error, name, args)));
      }
    }
    return listeners.length > 0;
  },

  rawListeners(name: Name): Listener[] {
    return listenersOf(this as Emitter, name);
  },
  listeners(name: Name): Listener[] {
    return listenersOf(this as Emitter, name).map((each) => each.listener ?? each);
  },
  listenerCount(name: Name, listener?: Listener): number {
    return listenersOf(this as Emitter, name).filter((each) => !listener || each === listener || each.listener === listener).length;
  },
  eventNames(): Name[] {
    return Reflect.ownKeys((this as Emitter)._events ?? {});
  },
  getMaxListeners(): number {
    return (this as Emitter)._maxListeners ?? EventEmitter.defaultMaxListeners;
  },
  setMaxListeners(count: number): any {
    (this as Emitter)._maxListeners = checkMaxListeners(count);
    return this;
  },
};

Object.assign(EventEmitter.prototype, { _events: undefined, _eventsCount: 0, _maxListeners: undefined }, methods, {
  on: methods.addListener,
  off: methods.removeListener,
});
