// Only Writable, which wrangler's polyfill of console needs. Workers have the Web's streams.
import { EventEmitter } from "./internal/emitter";
import { coded, unsupported, wrongType } from "./internal/errors";
import { load } from "./internal/native";

type Done = (error?: Error | null) => void;

interface Options {
  objectMode?: boolean;
  decodeStrings?: boolean;
  highWaterMark?: number;
  write?(chunk: any, encoding: string, done: Done): void;
  final?(done: Done): void;
  destroy?(error: Error | null, done: Done): void;
}

class Stream extends EventEmitter {}

class Writable extends Stream {
  writableLength = 0;
  writableNeedDrain = false;
  writableEnded = false;
  writableFinished = false;
  destroyed = false;
  errored: Error | null = null;
  readonly writableObjectMode: boolean;
  readonly writableHighWaterMark: number;

  readonly #keepsStrings: boolean;
  readonly #queue: { chunk: unknown; encoding: string; size: number; done?: Done }[] = [];
  #busy = false;

  constructor({ objectMode = false, decodeStrings = true, highWaterMark, write, final, destroy }: Options = {}) {
    super();
    this.writableObjectMode = objectMode;
    this.writableHighWaterMark = highWaterMark ?? (objectMode ? 16 : 64 << 10);
    this.#keepsStrings = objectMode || !decodeStrings;
    if (write) this._write = write;
    if (final) this._final = final;
    if (destroy) this._destroy = destroy;
  }

  get writable(): boolean {
    return !this.writableEnded && !this.destroyed;
  }

  _write(_chunk: any, _encoding: string, _done: Done): void {
    throw coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The _write() method is not implemented");
  }
  _final(done: Done): void {
    done();
  }
  _destroy(error: Error | null, done: Done): void {
    done(error);
  }

  write(chunk: any, encoding: string | Done = "utf8", done?: Done): boolean {
    if (typeof encoding === "function") [encoding, done] = ["utf8", encoding];
    if (typeof chunk === "string" ? !this.#keepsStrings : !this.writableObjectMode) {
      if (typeof chunk !== "string" && !(chunk instanceof Uint8Array)) throw wrongType("chunk", "of type string or an instance of Buffer", chunk);
      [chunk, encoding] = [load("internal/buffer").Buffer.from(chunk, encoding), "buffer"];
    }
    if (!this.writable) {
      const error = this.writableEnded
        ? coded(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end")
        : coded(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed");
      queueMicrotask(() => done?.(error));
      this.destroy(error);
      return false;
    }
    const size = this.writableObjectMode ? 1 : chunk.length;
    this.writableLength += size;
    this.writableNeedDrain ||= this.writableLength >= this.writableHighWaterMark;
    this.#queue.push({ chunk, encoding, size, done });
    this.#advance();
    return !this.writableNeedDrain;
  }

  end(...args: any[]): this {
    const done: Done | undefined = typeof args.at(-1) === "function" ? args.pop() : undefined;
    if (args[0] !== undefined && args[0] !== null) this.write(args[0], args[1]);
    if (done && (this.writableFinished || this.destroyed)) queueMicrotask(() => done(this.errored));
    else if (done) this.once("close", () => done(this.errored));
    this.writableEnded = true;
    this.#advance();
    return this;
  }

  destroy(reason: Error | null = null): this {
    if (this.destroyed) return this;
    [this.destroyed, this.errored] = [true, reason];
    this._destroy(reason, (error) =>
      queueMicrotask(() => {
        for (const { done } of this.#queue.splice(0)) done?.(error ?? coded(Error, "ERR_STREAM_DESTROYED", "The stream was destroyed"));
        if (error) this.emit("error", error);
        this.emit("close");
      }),
    );
    return this;
  }

  /** Starts the next write, or the finish. What follows either is never in the caller's turn. */
  #advance(): void {
    if (this.#busy || this.destroyed || (this.#queue.length === 0 && !this.writableEnded)) return;
    this.#busy = true;
    const next = this.#queue.shift();
    if (!next) return queueMicrotask(() => this._final((error) => this.#finished(error)));
    this._write(next.chunk, next.encoding, (error) =>
      queueMicrotask(() => {
        this.writableLength -= next.size;
        this.#busy = false;
        next.done?.(error ?? null);
        if (error) return void this.destroy(error);
        if (this.writableNeedDrain && this.writableLength === 0 && this.writable) {
          this.writableNeedDrain = false;
          this.emit("drain");
        }
        this.#advance();
      }),
    );
  }

  #finished(error?: Error | null): void {
    if (!error) {
      this.writableFinished = true;
      this.emit("finish");
    }
    this.destroy(error);
  }
}

export default Object.assign(Stream, {
  Stream,
  Writable,
  ...unsupported("stream", "Readable Duplex Transform PassThrough pipeline finished compose addAbortSignal"),
});
