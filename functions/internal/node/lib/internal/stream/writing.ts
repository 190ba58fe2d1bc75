import { needEncoding } from "../encoding";
import { coded, wrongType } from "../errors";
import { load } from "../native";
import { attempt, conclude, type Done, fail, type Options, Side } from "./base";
import type { Writable } from "./writable";

interface Write {
  chunk: any;
  encoding: string;
  size: number;
  done?: Done;
}

const destroyed = (method: string) => coded(Error, "ERR_STREAM_DESTROYED", `Cannot call ${method} after a stream was destroyed`);

/** The state of a stream's writing half. Packages look at its fields, so they have Node.js's names. */
export class Writing extends Side {
  corked = 0;
  needDrain = false;
  ended = false; // end() has been called
  finished = false;
  defaultEncoding: string;

  readonly #keepsStrings: boolean;
  readonly #queue: Write[] = [];
  readonly #onFinish: Done[] = [];
  #busy = false; // in _write, _writev or _final
  #advancing = false;
  #unreported = 0; // steps whose callbacks have yet to run

  constructor(
    readonly stream: Writable,
    options: Options,
  ) {
    super(stream, options, "writable");
    this.#keepsStrings = this.objectMode || options.decodeStrings === false;
    this.defaultEncoding = options.defaultEncoding ?? "utf8";
    if (options.writable === false) this.ended = this.finished = true;
  }

  get done(): boolean {
    return this.finished;
  }
  begin(): void {
    this.advance();
  }
  abandon(): void {
    for (const { size, done } of this.#queue.splice(0)) {
      this.length -= size;
      done?.(this.life.errored ?? destroyed("write"));
    }
    for (const done of this.#onFinish.splice(0)) done(this.life.errored ?? destroyed("end"));
  }

  write(chunk: any, encoding: string, done?: Done): boolean {
    if (chunk === null) throw coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
    if (typeof chunk === "string" ? !this.#keepsStrings : !this.objectMode) [chunk, encoding] = [toBuffer(chunk, encoding), "buffer"];
    if (this.ended || this.life.destroyed) {
      const error = this.ended ? coded(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end") : destroyed("write");
      queueMicrotask(() => done?.(error));
      return fail(this.stream, error), false;
    }
    const size = this.objectMode ? 1 : chunk.length;
    this.length += size;
    this.#queue.push({ chunk, encoding, size, done });
    this.advance();
    const room = this.length < this.highWaterMark || this.length === 0;
    this.needDrain ||= !room;
    return room && this.sound;
  }

  end(done?: Done): void {
    const late = this.finished ? coded(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished") : this.life.destroyed && destroyed("end");
    if (done && late) queueMicrotask(() => done(late));
    else if (done) this.#onFinish.push(done);
    this.corked = 0;
    this.ended ||= this.sound;
    this.advance();
  }

  /** Starts the next write, or the finish. It loops, so that writes which end at once keep the stack flat. */
  advance(): void {
    if (this.#advancing) return;
    this.#advancing = true;
    try {
      const ready = () => !this.#busy && this.sound && this.life.constructed && this.corked === 0;
      while (ready() && this.#queue.length > 0) this.#writeNext();
      if (ready() && this.ended && !this.finished && this.#unreported === 0) this.#finish();
    } finally {
      this.#advancing = false;
    }
  }

  #writeNext(): void {
    const { stream } = this, batch = this.#queue.splice(0, stream._writev ? this.#queue.length : 1);
    let called = false, sync = true;
    const written: Done = (error) => {
      if (called) return fail(stream, coded(Error, "ERR_MULTIPLE_CALLBACK", "Callback called multiple times"));
      [called, this.#busy] = [true, false];
      for (const { size } of batch) this.length -= size;
      if (error) this.life.errored ??= error;
      this.#unreported++;
      if (sync) return queueMicrotask(() => this.#report(batch, error));
      this.advance();
      this.#report(batch, error);
    };
    this.#busy = true;
    if (batch.length > 1) stream._writev!(batch.map(({ chunk, encoding }) => ({ chunk, encoding })), written);
    else stream._write(batch[0].chunk, batch[0].encoding, written);
    sync = false;
  }

  #report(batch: Write[], error?: Error | null): void {
    if (this.needDrain && this.length === 0 && !this.ended && this.sound) {
      this.needDrain = false;
      this.stream.emit("drain");
    }
    for (const { done } of batch) done?.(error ?? null);
    this.#unreported--;
    if (!error) return this.advance();
    this.abandon();
    fail(this.stream, error);
  }

  #finish(): void {
    this.#busy = true;
    const finished = (error?: Error | null) => {
      if (error) fail(this.stream, error);
      if (!this.sound) return this.abandon();
      this.finished = true;
      for (const done of this.#onFinish.splice(0)) done(null);
      this.stream.emit("finish");
      conclude(this.stream);
    };
    attempt((done) => this.stream._final(done), (error) => queueMicrotask(() => finished(error)));
  }
}

function toBuffer(chunk: unknown, encoding: string): Uint8Array {
  const { Buffer } = load("internal/buffer");
  if (typeof chunk === "string") return Buffer.from(chunk, needEncoding(encoding));
  if (!ArrayBuffer.isView(chunk)) throw wrongType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", chunk);
  return Buffer.isBuffer(chunk) ? (chunk as Uint8Array) : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
}
