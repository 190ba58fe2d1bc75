// What every stream has: a life that runs from _construct to _destroy.
import { EventEmitter } from "../emitter";
import { aborted, coded, wrongValue } from "../errors";

export type Done = (error?: Error | null, result?: any) => void;
export type Options = Record<string, any>;

/**
 * Gives a class a constructor that can also be called, on an object or without
 * `new`, as older packages do. So the class has no fields: init sets them.
 */
export function callable<C extends new (...args: any[]) => any>(name: string, Class: C, init: (self: InstanceType<C>, options: Options) => void): C {
  const constructor: any = function (this: any, options?: Options) {
    if (!(this instanceof constructor)) return new constructor(options);
    init(this, options ?? {});
  };
  constructor.prototype = Class.prototype;
  Class.prototype.constructor = constructor;
  return Object.setPrototypeOf(Object.defineProperty(constructor, "name", { value: name }), Class);
}

/** Shows members of a stream's state as properties of the stream. */
export function expose(Class: { prototype: object }, state: PropertyKey, names: Record<string, string>): void {
  for (const [name, member] of Object.entries(names)) {
    Object.defineProperty(Class.prototype, name, {
      configurable: true,
      get() {
        return this[state]?.[member];
      },
      set(value) {
        if (this[state]) this[state][member] = value;
      },
    });
  }
}

export const life = Symbol("life");
export const highWaterMarks = { bytes: 64 << 10, objects: 16 };

export class Life {
  constructed = true;
  destroyed = false;
  closed = false;
  closeEmitted = false;
  errorEmitted = false;
  errored: Error | null = null;
  deferred?: () => void; // a destroy that came before _construct was done

  constructor(
    readonly autoDestroy: boolean,
    readonly emitClose: boolean,
  ) {}
}

/** The reading or the writing half of a stream. */
export abstract class Side {
  length = 0;
  readonly objectMode: boolean;
  highWaterMark: number;
  readonly life: Life;

  constructor(stream: Base, options: Options, side: "readable" | "writable") {
    this.life = stream[life];
    this.objectMode = Boolean(options.objectMode || options[`${side}ObjectMode`]);
    this.highWaterMark = options.highWaterMark ?? options[`${side}HighWaterMark`] ?? highWaterMarks[this.objectMode ? "objects" : "bytes"];
    if (!Number.isInteger(this.highWaterMark) || this.highWaterMark < 0) throw wrongValue("options.highWaterMark", this.highWaterMark);
  }

  get sound(): boolean {
    return !this.life.destroyed && !this.life.errored;
  }

  abstract readonly done: boolean;
  /** Goes on after _construct. */
  abstract begin(): void;
  /** Lets go of what a destroyed stream holds. */
  abstract abandon(): void;
}
expose(Side, "life", { destroyed: "destroyed", errored: "errored", closed: "closed", errorEmitted: "errorEmitted" });

export const Stream = callable("Stream", class extends EventEmitter {}, (self, options) => Reflect.apply(EventEmitter, self, [options]));

export class Base extends Stream {
  declare [life]: Life;
  declare _readableState?: Side;
  declare _writableState?: Side;
  declare destroyed: boolean;
  declare errored: Error | null;
  declare _construct?: (done: Done) => void;

  _destroy(error: Error | null, done: Done): void {
    done(error);
  }

  destroy(reason?: Error | null, callback?: Done): this {
    const state = this[life];
    if (state.destroyed) return callback?.(), this;
    state.destroyed = true;
    state.errored ??= reason ?? null;
    const close = (error?: Error | null) => {
      if (state.closed) return;
      state.closed = true;
      state.errored ??= error ?? null;
      callback?.(error);
      queueMicrotask(() => {
        if (error) emitError(this, error);
        state.closeEmitted = true;
        if (state.emitClose) this.emit("close");
      });
    };
    for (const side of sides(this)) queueMicrotask(() => side.abandon());
    const run = () => attempt((done) => this._destroy(reason ?? state.errored, done), close);
    if (state.constructed) run();
    else state.deferred = run;
    return this;
  }
}
expose(Base, life, { destroyed: "destroyed", errored: "errored", closed: "closed" });

const sides = (stream: Base) => [stream._readableState, stream._writableState].filter((side) => side !== undefined);

/** Runs one of a stream's own steps, for which a throw is a way to fail. */
export function attempt(step: (done: Done) => void, done: Done): void {
  try {
    step(done);
  } catch (error) {
    done(error as Error);
  }
}

function emitError(stream: Base, error: Error): void {
  if (stream[life].errorEmitted) return;
  stream[life].errorEmitted = true;
  stream.emit("error", error);
}

export function fail(stream: Base, error: Error): void {
  if (stream[life].autoDestroy) return void stream.destroy(error);
  stream[life].errored ??= error;
  queueMicrotask(() => emitError(stream, error));
}

/** Destroys a stream whose halves are all done. */
export function conclude(stream: Base): void {
  if (stream[life].autoDestroy && sides(stream).every((side) => side.done)) stream.destroy();
}

export const notImplemented = (method: string) => coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", `The ${method}() method is not implemented`);

/** Sets a stream up. addSides makes its halves, and methods names the options that stand for methods. */
export function setUp(stream: Base, options: Options, methods: string[], addSides: () => void): void {
  Reflect.apply(EventEmitter, stream, [options]);
  const state = (stream[life] ??= new Life(options.autoDestroy !== false, options.emitClose !== false));
  addSides();
  for (const name of ["construct", "destroy", ...methods]) {
    if (typeof options[name] === "function") (stream as any)[`_${name}`] = options[name];
  }
  if (options.signal) addAbortSignal(options.signal, stream);
  if (!stream._construct || !state.constructed) return;
  state.constructed = false;
  const constructed: Done = (error) => {
    state.constructed = true;
    if (state.deferred) state.deferred();
    else if (error) fail(stream, error);
    else for (const side of sides(stream)) side.begin();
  };
  queueMicrotask(() => attempt((done) => stream._construct!(done), constructed));
}

export function addAbortSignal<S extends Base>(signal: AbortSignal, stream: S): S {
  const abort = () => void stream.destroy(aborted(signal));
  if (signal.aborted) {
    abort();
  } else {
    signal.addEventListener("abort", abort, { once: true });
    stream.once("close", () => signal.removeEventListener("abort", abort));
  }
  return stream;
}
