import { needEncoding } from "../encoding";
import { load } from "../native";
import { Base, callable, type Done, expose, notImplemented, type Options, setUp } from "./base";
import { Writing } from "./writing";

class Methods extends Base {
  declare _writableState: Writing;
  declare _writev?: (chunks: { chunk: any; encoding: string }[], done: Done) => void;

  static fromWeb = (sink: WritableStream, options?: Options) => load("internal/stream/web").fromWeb({ writable: sink }, options);
  static toWeb = (sink: Methods) => load("internal/stream/web").toWritableStream(sink);

  /** A Duplex is a Writable too, though it inherits from Readable. */
  static override [Symbol.hasInstance](value: any): boolean {
    return Function.prototype[Symbol.hasInstance].call(this, value) || (this === Writable && value?._writableState instanceof Writing);
  }

  get writable(): boolean {
    return this._writableState.sound && !this._writableState.ended;
  }
  set writable(_: boolean) {} // older packages announce what the state now tells
  get writableAborted(): boolean {
    return !this._writableState.sound && !this._writableState.finished;
  }
  get writableNeedDrain(): boolean {
    return this._writableState.needDrain && this.writable;
  }

  _write(chunk: any, encoding: string, done: Done): void {
    if (!this._writev) throw notImplemented("_write");
    this._writev([{ chunk, encoding }], done);
  }
  _final(done: Done): void {
    done();
  }

  write(chunk: unknown, encoding?: string | Done | null, done?: Done): boolean {
    if (typeof encoding === "function") [encoding, done] = [null, encoding];
    return this._writableState.write(chunk, encoding || this._writableState.defaultEncoding, done);
  }
  end(...args: any[]): this {
    const done: Done | undefined = args.find((arg) => typeof arg === "function");
    if (args[0] !== undefined && args[0] !== null && args[0] !== done) this.write(args[0], args[1] === done ? null : args[1]);
    this._writableState.end(done);
    return this;
  }
  cork(): void {
    this._writableState.corked++;
  }
  uncork(): void {
    if (this._writableState.corked > 0) this._writableState.corked--;
    this._writableState.advance();
  }
  setDefaultEncoding(encoding: string): this {
    this._writableState.defaultEncoding = needEncoding(encoding);
    return this;
  }
}

expose(Methods, "_writableState", {
  writableLength: "length",
  writableHighWaterMark: "highWaterMark",
  writableObjectMode: "objectMode",
  writableCorked: "corked",
  writableEnded: "ended",
  writableFinished: "finished",
});

export const writeSteps = ["write", "writev", "final"];

export type Writable = Methods;
export const Writable: typeof Methods = callable("Writable", Methods, (self, options) =>
  setUp(self, options, writeSteps, () => (self._writableState = new Writing(self, options))),
);
