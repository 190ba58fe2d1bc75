import type { Listener, Name } from "../emitter";
import { load } from "../native";
import { Base, callable, expose, notImplemented, type Options, setUp } from "./base";
import { pipe, unpipe } from "./pipe";
import { Reading } from "./reading";

class Methods extends Base {
  declare _readableState: Reading;

  static from = (source: unknown, options?: Options) => load("internal/stream/iterate").from(source, options);
  static fromWeb = (source: ReadableStream, options?: Options) => load("internal/stream/web").fromWeb({ readable: source }, options);
  static toWeb = (source: Methods) => load("internal/stream/web").toReadableStream(source);

  get readable(): boolean {
    return this._readableState.sound && !this._readableState.endEmitted;
  }
  set readable(_: boolean) {} // older packages announce what the state now tells
  get readableAborted(): boolean {
    return !this._readableState.sound && !this._readableState.endEmitted;
  }

  _read(_size: number): void {
    throw notImplemented("_read");
  }
  push(chunk: unknown, encoding?: string): boolean {
    return this._readableState.add(chunk, encoding, false);
  }
  unshift(chunk: unknown, encoding?: string): boolean {
    return this._readableState.add(chunk, encoding, true);
  }
  read(size?: number): any {
    const count = Math.max(Math.trunc(size ?? NaN), 0);
    return this._readableState.read(Number.isNaN(count) ? undefined : count);
  }

  setEncoding(encoding: string): this {
    const state = this._readableState, decoder = new (load("string_decoder").default.StringDecoder)(encoding);
    [state.decoder, state.encoding] = [decoder, decoder.encoding];
    if (!state.objectMode) {
      const text = state.buffer.map((chunk) => decoder.write(chunk)).join("");
      [state.buffer, state.length] = [text ? [text] : [], text.length];
    }
    return this;
  }

  isPaused(): boolean {
    return this._readableState.flowing === false;
  }
  pause(): this {
    if (this._readableState.flowing === false) return this;
    this._readableState.flowing = false;
    this.emit("pause");
    return this;
  }
  resume(): this {
    const state = this._readableState;
    if (state.flowing) return this;
    state.flowing = this.listenerCount("readable") === 0;
    queueMicrotask(() => {
      if (!state.reading) this.read(0);
      this.emit("resume");
      state.flow();
    });
    return this;
  }

  override addListener(name: Name, listener: Listener): this {
    return this.on(name, listener);
  }
  on(name: Name, listener: Listener): this {
    super.addListener(name, listener);
    const state = this._readableState;
    if (name === "data" && state.flowing !== false) this.resume();
    if (name === "readable" && !state.endEmitted && this.listenerCount(name) === 1) {
      state.flowing = false;
      if (state.length > 0 || state.ended) state.announce();
      else queueMicrotask(() => this.read(0));
    }
    return this;
  }
  off(name: Name, listener: Listener): this {
    return this.removeListener(name, listener);
  }
  override removeListener(name: Name, listener: Listener): this {
    super.removeListener(name, listener);
    if (name === "readable") {
      queueMicrotask(() => {
        if (this.listenerCount("readable") > 0) return;
        if (this.listenerCount("data") > 0) this.resume();
        else if (!this._readableState.flowing) this._readableState.flowing = null;
      });
    }
    return this;
  }

  pipe<T>(destination: T, options?: { end?: boolean }): T {
    return pipe(this, destination, options?.end !== false), destination;
  }
  unpipe(destination?: object): this {
    return unpipe(this, destination), this;
  }

  iterator(options?: { destroyOnReturn?: boolean }): AsyncGenerator<any> {
    return load("internal/stream/iterate").iterate(this, options?.destroyOnReturn !== false);
  }
  [Symbol.asyncIterator](): AsyncGenerator<any> {
    return this.iterator();
  }
}

expose(Methods, "_readableState", {
  readableLength: "length",
  readableHighWaterMark: "highWaterMark",
  readableObjectMode: "objectMode",
  readableEncoding: "encoding",
  readableEnded: "endEmitted",
  readableFlowing: "flowing",
  readableDidRead: "dataEmitted",
});

for (const name of ["map", "filter", "flatMap", "drop", "take", "forEach", "toArray", "some", "every", "find", "reduce"] as const) {
  const value = function (this: Methods, ...args: unknown[]) {
    return Reflect.apply(load("internal/stream/operators")[name], undefined, [this, ...args]);
  };
  Object.defineProperty(Methods.prototype, name, { value, writable: true, configurable: true });
}

export function addReading(stream: Methods, options: Options): void {
  stream._readableState = new Reading(stream, options);
  if (options.encoding) stream.setEncoding(options.encoding);
}

export type Readable = Methods;
export const Readable = callable("Readable", Methods, (self, options) => setUp(self, options, ["read"], () => addReading(self, options)));
