import { needInteger, unsupported } from "./internal/errors";
import { load } from "./internal/native";
import { addAbortSignal, highWaterMarks, Stream } from "./internal/stream/base";

const promised = Symbol.for("nodejs.util.promisify.custom");

const helpers = {
  finished: (stream: unknown, options: any, callback?: any) => load("internal/stream/finished").finished(stream, options, callback),
  pipeline: (...stages: any[]) => load("internal/stream/pipeline").connect(stages.slice(0, -1), {}, stages.at(-1)),
};
for (const name of ["finished", "pipeline"] as const) {
  Object.defineProperty(helpers[name], promised, { get: () => load("stream/promises").default[name] });
}

// Many packages import the module and use one class of it, or none.
for (const [name, get] of Object.entries({
  Readable: () => load("internal/stream/readable").Readable,
  Writable: () => load("internal/stream/writable").Writable,
  Duplex: () => load("internal/stream/duplex").Duplex,
  Transform: () => load("internal/stream/duplex").Transform,
  PassThrough: () => load("internal/stream/duplex").PassThrough,
  promises: () => load("stream/promises").default,
})) {
  Object.defineProperty(Stream, name, { get, enumerable: true, configurable: true });
}

export default Object.assign(Stream, helpers, {
  Stream,
  addAbortSignal,
  isReadable: (stream: any) => Boolean(stream?.readable),
  isWritable: (stream: any) => Boolean(stream?.writable),
  isErrored: (stream: any) => Boolean(stream?.errored),
  isDestroyed: (stream: any) => Boolean(stream?.destroyed),
  isDisturbed: (stream: any) => Boolean(stream?.readableDidRead || stream?.readableAborted),
  getDefaultHighWaterMark: (objects?: boolean) => highWaterMarks[objects ? "objects" : "bytes"],
  setDefaultHighWaterMark(objects: boolean, value: number): void {
    highWaterMarks[objects ? "objects" : "bytes"] = needInteger("value", value, 0, Number.MAX_SAFE_INTEGER);
  },
  ...unsupported("stream", "compose duplexPair"),
});
