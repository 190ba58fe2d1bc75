import { needType } from "./internal/errors";
import { load, webTimers } from "./internal/native";

type Callback = (...args: any[]) => void;

const web = webTimers();

/** A timer as an object. It ends with its request whether or not it is "referenced". */
class Timeout {
  readonly #start: () => number;
  #id: number;
  #referenced = true;

  constructor(start: (callback: Callback, delay?: number) => number, callback: Callback, delay: number | undefined, args: unknown[]) {
    needType("callback", callback, "function");
    this.#start = () => start(() => callback.apply(this, args), delay);
    this.#id = this.#start();
  }

  refresh(): this {
    this.close().#id = this.#start();
    return this;
  }
  close(): this {
    web.clearTimeout(this.#id);
    return this;
  }
  ref(): this {
    this.#referenced = true;
    return this;
  }
  unref(): this {
    this.#referenced = false;
    return this;
  }
  hasRef(): boolean {
    return this.#referenced;
  }
  [Symbol.toPrimitive](): number {
    return this.#id;
  }
}

const clear = (timer?: Timeout | number): void => web.clearTimeout(Number(timer));

export const setImmediate = (callback: Callback, ...args: unknown[]) => new Timeout(web.setTimeout, callback, 0, args);
export const clearImmediate = clear;

const timers = {
  setTimeout: (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(web.setTimeout, callback, delay, args),
  setInterval: (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(web.setInterval, callback, delay, args),
  setImmediate,
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate,
  get promises() {
    return load("timers/promises").default;
  },
};

for (const name of ["setTimeout", "setImmediate"] as const) {
  Object.defineProperty(timers[name], Symbol.for("nodejs.util.promisify.custom"), { get: () => timers.promises[name] });
}

export default timers;
