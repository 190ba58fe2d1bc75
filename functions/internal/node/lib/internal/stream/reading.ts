import { Buffer } from "../buffer";
import { coded, wrongType } from "../errors";
import { conclude, fail, type Options, Side } from "./base";
import type { Readable } from "./readable";

/** The state of a stream's reading half. Packages look at its fields, so they have Node.js's names. */
export class Reading extends Side {
  buffer: any[] = [];
  flowing: boolean | null = null;
  ended = false; // null has been pushed
  endEmitted = false;
  reading = false; // _read has been called, and has not pushed
  sync = true; // inside _read, or before the first
  dataEmitted = false;
  encoding: string | null = null;
  decoder?: { write(bytes: Uint8Array): string; end(): string };
  pipes: object[] = [];

  #wanted = false; // a reader waits for "readable"
  #announcing = false;
  #toppingUp = false;

  constructor(
    readonly stream: Readable,
    options: Options,
  ) {
    super(stream, options, "readable");
    if (options.readable === false) this.ended = this.endEmitted = true;
  }

  get done(): boolean {
    return this.endEmitted;
  }
  get hungry(): boolean {
    return !this.ended && (this.length < this.highWaterMark || this.length === 0);
  }
  begin(): void {
    if (this.#wanted || this.flowing) this.#topUp();
  }
  abandon(): void {}

  add(chunk: any, encoding: string | undefined, front: boolean): boolean {
    if (chunk === null) return this.#end(), false;
    if (!this.objectMode && chunk !== undefined) {
      if (typeof chunk === "string") chunk = Buffer.from(chunk, encoding || "utf8");
      else if (ArrayBuffer.isView(chunk)) chunk = chunk instanceof Buffer ? chunk : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
      else return fail(this.stream, wrongType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", chunk)), false;
    }
    if (front ? this.endEmitted : this.ended) {
      const [code, message] = front ? ["UNSHIFT_AFTER_END_EVENT", "unshift() after end event"] : ["PUSH_AFTER_EOF", "push() after EOF"];
      return fail(this.stream, coded(Error, `ERR_STREAM_${code}`, `stream.${message}`)), false;
    }
    if (!this.sound) return false;
    if (!front) this.reading = false;
    if (this.decoder && chunk instanceof Uint8Array) chunk = front ? Buffer.from(chunk).toString(this.encoding!) : this.decoder.write(chunk);
    if (this.objectMode || chunk?.length > 0) this.#hold(chunk, front);
    this.#topUp();
    return this.hungry;
  }

  #hold(chunk: any, front: boolean): void {
    if (this.flowing && this.length === 0 && !this.sync && this.stream.listenerCount("data") > 0) return this.#emit(chunk);
    this.length += this.objectMode ? 1 : chunk.length;
    if (front) this.buffer.unshift(chunk);
    else this.buffer.push(chunk);
    if (this.#wanted) this.announce();
  }

  #emit(chunk: unknown): void {
    this.dataEmitted = true;
    this.stream.emit("data", chunk);
  }

  #end(): void {
    if (this.ended) return;
    const rest = this.decoder?.end();
    if (rest) this.#hold(rest, false);
    [this.reading, this.ended] = [false, true];
    this.announce();
  }

  /** Emits "readable" soon, and lets what is held flow. */
  announce(): void {
    this.#wanted = false;
    if (this.#announcing) return;
    this.#announcing = true;
    queueMicrotask(() => {
      this.#announcing = false;
      if (this.sound && !this.endEmitted && (this.length > 0 || this.ended)) this.stream.emit("readable");
      this.#wanted ||= !this.flowing && !this.ended && this.length <= this.highWaterMark;
      this.flow();
    });
  }

  flow(): void {
    while (this.flowing && this.stream.read() !== null);
  }

  /** Reads ahead soon, up to the high-water mark. */
  #topUp(): void {
    if (this.#toppingUp || !this.life.constructed) return;
    this.#toppingUp = true;
    queueMicrotask(() => {
      for (let before = -1; before !== this.length && !this.ended && !this.reading; this.stream.read(0)) {
        if (this.length >= this.highWaterMark && !(this.flowing && this.length === 0)) break;
        before = this.length;
      }
      this.#toppingUp = false;
    });
  }

  /** Returns how much of what is held a read of size would take. */
  #available(size?: number): number {
    if (size === 0 || this.length === 0) return 0;
    if (this.objectMode) return 1;
    if (size === undefined) return this.flowing ? this.buffer[0].length : this.length;
    return size <= this.length ? size : this.ended ? this.length : 0;
  }

  read(size?: number): any {
    if (size !== undefined && !this.objectMode) this.highWaterMark = Math.max(this.highWaterMark, size);
    const left = this.length - this.#available(size);
    if (!this.ended && !this.reading && this.sound && this.life.constructed && (left < this.highWaterMark || this.length === 0)) this.#pull();

    const count = this.#available(size), chunk = count > 0 ? this.#take(count) : null;
    if (!this.ended && (count === 0 || this.length === 0)) this.#wanted = true;
    if (this.ended && this.length === 0) queueMicrotask(() => this.#finish());
    if (count > 0 && !this.life.errorEmitted && !this.life.closeEmitted) this.#emit(chunk);
    return chunk;
  }

  #pull(): void {
    this.reading = this.sync = true;
    this.#wanted ||= this.length === 0;
    try {
      this.stream._read(this.highWaterMark);
    } catch (error) {
      fail(this.stream, error as Error);
    }
    this.sync = false;
  }

  #take(count: number): any {
    this.length -= count;
    if (this.objectMode) return this.buffer.shift();
    let whole = 0, left = count;
    while (left > 0 && this.buffer[whole].length <= left) left -= this.buffer[whole++].length;
    const parts = this.buffer.splice(0, whole);
    if (left > 0) {
      parts.push(this.buffer[0].slice(0, left));
      this.buffer[0] = this.buffer[0].slice(left);
    }
    return parts.length === 1 ? parts[0] : this.decoder ? parts.join("") : Buffer.concat(parts);
  }

  #finish(): void {
    if (this.endEmitted || this.length > 0 || this.life.errored || this.life.closeEmitted) return;
    this.endEmitted = true;
    this.stream.emit("end");
    const duplex: any = this.stream;
    if (duplex.allowHalfOpen === false && duplex.writable) queueMicrotask(() => duplex.writable && duplex.end());
    else conclude(this.stream);
  }
}
