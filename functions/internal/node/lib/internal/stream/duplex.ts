import { load } from "../native";
import { callable, type Done, notImplemented, type Options, setUp } from "./base";
import { addReading, Readable } from "./readable";
import { Writable, writeSteps } from "./writable";
import { Writing } from "./writing";

export type Duplex = Readable & Writable & { allowHalfOpen: boolean };

class Both extends Readable {}
Object.defineProperties(Both.prototype, Object.getOwnPropertyDescriptors(Writable.prototype));
Object.assign(Both, {
  fromWeb: (pair: ReadableWritablePair, options?: Options) => load("internal/stream/web").fromWeb(pair, options),
  toWeb(stream: Duplex): ReadableWritablePair {
    const web = load("internal/stream/web");
    return { readable: web.toReadableStream(stream), writable: web.toWritableStream(stream) };
  },
});

export function setUpDuplex(self: Duplex, options: Options, steps: string[] = []): void {
  self.allowHalfOpen = options.allowHalfOpen !== false;
  setUp(self, options, ["read", ...writeSteps, ...steps], () => {
    addReading(self, options);
    self._writableState = new Writing(self, options);
  });
}

export const Duplex = callable("Duplex", Both as unknown as new (options?: Options) => Duplex, setUpDuplex);

const held = Symbol("held"); // the callback of a write that filled the reading half

class Transforming extends Duplex {
  declare [held]?: Done;
  declare _flush?: (done: Done) => void;

  _transform(_chunk: any, _encoding: string, _done: Done): void {
    throw notImplemented("_transform");
  }

  override _write(chunk: any, encoding: string, done: Done): void {
    const output = this._readableState, before = output.length;
    this._transform(chunk, encoding, (error, result) => {
      if (error) return done(error);
      if (result !== undefined && result !== null) this.push(result);
      if (output.ended || output.length === before || output.length < output.highWaterMark) done();
      else this[held] = done;
    });
  }

  override _read(): void {
    const done = this[held];
    this[held] = undefined;
    done?.();
  }
}

/** Has the flush follow _final, which a subclass may have for its own ends. */
function setUpTransform(self: Transforming, options: Options): void {
  setUpDuplex(self, options, ["transform", "flush"]);
  self._readableState.sync = false;
  const final = self._final;
  self._final = (done) => {
    const flushed: Done = (error, result) => {
      if (error) return done(error);
      if (result !== undefined && result !== null) self.push(result);
      self.push(null);
      done();
    };
    final.call(self, (error) => (error || !self._flush ? flushed(error) : self._flush(flushed)));
  };
}

export const Transform = callable("Transform", Transforming, setUpTransform);

class Passing extends Transform {
  override _transform(chunk: any, _encoding: string, done: Done): void {
    done(null, chunk);
  }
}

export const PassThrough = callable("PassThrough", Passing, setUpTransform);
