import { needType, wrongType } from "./internal/errors";

type Name = string | symbol;
type Subscriber = (message: any, name: Name) => void;
type Work = (...args: any[]) => any;

interface Store {
  run(value: unknown, fn: Work): unknown;
}

class Channel {
  #subscribers: Subscriber[] = []; // replaced and never changed, so a publish keeps the ones it began with
  readonly #stores = new Map<Store, Work>();

  constructor(readonly name: Name) {}

  get hasSubscribers(): boolean {
    return this.#subscribers.length + this.#stores.size > 0;
  }
  subscribe(subscriber: Subscriber): void {
    needType("subscription", subscriber, "function");
    this.#subscribers = [...this.#subscribers, subscriber];
  }
  unsubscribe(subscriber: Subscriber): boolean {
    const at = this.#subscribers.indexOf(subscriber);
    this.#subscribers = this.#subscribers.filter((_, i) => i !== at);
    return at >= 0;
  }
  publish(message: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        reportError(error);
      }
    }
  }
  bindStore(store: Store, transform: Work = (message) => message): void {
    this.#stores.set(store, transform);
  }
  unbindStore(store: Store): boolean {
    return this.#stores.delete(store);
  }
  runStores(message: unknown, fn: Work, self?: unknown, ...args: unknown[]): any {
    const inner = () => (this.publish(message), Reflect.apply(fn, self, args));
    return [...this.#stores].reduce((next: Work, [store, transform]) => () => store.run(transform(message), next), inner)();
  }
}

const channels = new Map<Name, Channel>();

function channel(name: Name): Channel {
  if (typeof name !== "string" && typeof name !== "symbol") throw wrongType("channel", "of type string or symbol", name);
  if (!channels.has(name)) channels.set(name, new Channel(name));
  return channels.get(name)!;
}

const stages = ["start", "end", "asyncStart", "asyncEnd", "error"] as const;
type Stages<T> = Record<(typeof stages)[number], T>;
type Context = { result?: unknown; error?: unknown };

interface TracingChannel extends Stages<Channel> {}
class TracingChannel {
  constructor(name: string | Stages<Channel>) {
    for (const stage of stages) this[stage] = typeof name === "string" ? channel(`tracing:${name}:${stage}`) : name[stage];
  }

  get hasSubscribers(): boolean {
    return stages.some((stage) => this[stage].hasSubscribers);
  }
  subscribe(subscribers: Partial<Stages<Subscriber>>): void {
    for (const stage of stages) if (subscribers[stage]) this[stage].subscribe(subscribers[stage]);
  }
  unsubscribe(subscribers: Partial<Stages<Subscriber>>): boolean {
    return !stages.map((stage) => !subscribers[stage] || this[stage].unsubscribe(subscribers[stage])).includes(false);
  }

  traceSync(fn: Work, context: Context = {}, self?: unknown, ...args: unknown[]): unknown {
    return this.#trace(context, () => (context.result = Reflect.apply(fn, self, args)));
  }
  tracePromise(fn: Work, context: Context = {}, self?: unknown, ...args: unknown[]): unknown {
    const settled = () => (this.asyncStart.publish(context), this.asyncEnd.publish(context));
    const fulfilled = (result: unknown) => ((context.result = result), settled(), result);
    const rejected = (error: unknown) => (this.#fail(context, error), settled(), Promise.reject(error));
    return this.#trace(context, () => Promise.resolve(Reflect.apply(fn, self, args)).then(fulfilled, rejected));
  }
  traceCallback(fn: Work, position = -1, context: Context = {}, self?: unknown, ...args: unknown[]): unknown {
    const callback = args.at(position) as Work;
    needType("callback", callback, "function");
    args.splice(position, 1, (...outcome: unknown[]) => {
      if (outcome[0]) this.#fail(context, outcome[0]);
      else context.result = outcome[1];
      try {
        return this.asyncStart.runStores(context, callback, undefined, ...outcome);
      } finally {
        this.asyncEnd.publish(context);
      }
    });
    return this.#trace(context, () => Reflect.apply(fn, self, args));
  }

  #fail(context: Context, error: unknown): void {
    context.error = error;
    this.error.publish(context);
  }
  #trace(context: Context, work: Work): unknown {
    return this.start.runStores(context, () => {
      try {
        return work();
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.end.publish(context);
      }
    });
  }
}

export default {
  Channel,
  channel,
  tracingChannel: (name: string | Stages<Channel>) => new TracingChannel(name),
  hasSubscribers: (name: Name) => channels.get(name)?.hasSubscribers ?? false,
  subscribe: (name: Name, subscriber: Subscriber) => channel(name).subscribe(subscriber),
  unsubscribe: (name: Name, subscriber: Subscriber) => channel(name).unsubscribe(subscriber),
};
