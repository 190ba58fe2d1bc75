import { Buffer } from "./buffer";
import { coded, needInteger, wrongType } from "./errors";
import { type Connection, dial, type Session, webTimers } from "./native";
import { callable, type Done, type Options } from "./stream/base";
import { Duplex, setUpDuplex } from "./stream/duplex";

const timers = webTimers();

export const link = Symbol("link");

/** What a socket keeps from its users. */
interface Link {
  connection?: Connection;
  attached: PromiseWithResolvers<Connection>; // reads and writes may come first
  timer?: number;
}

/** Reads (options), (port, host?, options?) or (path), each with a listener or not. */
export function connectArguments(args: any[]): [Options, (() => void)?] {
  const listener = typeof args.at(-1) === "function" ? args.pop() : undefined, [first, second] = args;
  const options = Object.assign({}, ...args.filter((arg) => typeof arg === "object"));
  if (typeof first !== "object") options[typeof first === "string" && Number.isNaN(Number(first)) ? "path" : "port"] = first;
  if (typeof second === "string") options.host = second;
  return [options, listener];
}

export function dialFor(socket: Socket, { host, port, path }: Options): Connection {
  if (path) throw coded(Error, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", "A script cannot connect to a path, only to a host and port");
  if (port === undefined) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "options" or "port" or "path" argument must be specified');
  if (typeof port !== "number" && typeof port !== "string") throw wrongType("options.port", "of type number or string", port);
  if (!Number.isInteger(+port) || +port < 1 || +port > 65535) throw coded(RangeError, "ERR_SOCKET_BAD_PORT", `Port should be > 0 and < 65536. Received ${port}.`);
  [socket.remoteAddress, socket.remotePort] = [host || "localhost", +port];
  return dial(socket.remoteAddress!, +port);
}

/** Makes connection the socket's, and calls opened once it is open. */
export function attach(socket: Socket, connection: Connection, opened: (session: Session) => void): void {
  if (socket.destroyed) return connection.close();
  [socket[link].connection, socket.connecting] = [connection, true];
  socket[link].attached.resolve(connection);
  relay(socket, connection.opened(), (session) => {
    socket.connecting = false;
    opened(session);
    if (!socket.isPaused()) socket.read(0); // or the peer's leaving would go unnoticed
  });
}

/** Passes on what the connection did, unless the socket has let go of it. A listener's exception is uncaught, as in Node.js. */
function relay<T>(socket: Socket, outcome: Promise<T>, then: (value: T) => void, failed: Done = (error) => socket.destroy(error)): void {
  const live = (step: (value: any) => void) => (value: unknown) => queueMicrotask(() => socket[link].connection && step(value));
  outcome.then(live((value) => (touch(socket), then(value))), live(failed));
}

function touch(socket: Socket): void {
  if (socket[link].timer !== undefined) timers.clearTimeout(socket[link].timer);
  socket[link].timer = socket.timeout && !socket.destroyed ? timers.setTimeout(() => socket.emit("timeout"), socket.timeout) : undefined;
}

function send(socket: Socket, data: Uint8Array | undefined, done: Done): void {
  const { connection, attached } = socket[link], write = (to: Connection) => to.write(data, data === undefined);
  const sent = () => ((socket.bytesWritten += data?.length ?? 0), touch(socket), done());
  (connection ? write(connection) : attached.promise.then(write)).then(() => queueMicrotask(sent), (error) => queueMicrotask(() => done(error)));
}

class Methods extends Duplex {
  declare [link]: Link;
  declare connecting: boolean;
  declare bytesRead: number;
  declare bytesWritten: number;
  declare timeout?: number;
  declare remoteAddress?: string;
  declare remotePort?: number;

  get pending(): boolean {
    return this.connecting || !this[link].connection;
  }
  get readyState(): string {
    if (this.connecting) return "opening";
    return this.readable ? (this.writable ? "open" : "readOnly") : this.writable ? "writeOnly" : "closed";
  }

  connect(...args: unknown[]): this {
    const [options, listener] = connectArguments(args);
    if (this[link].connection || this.destroyed) throw coded(Error, "EISCONN", "A socket can connect only once");
    if (listener) this.once("connect", listener);
    attach(this, dialFor(this, options), () => (this.emit("connect"), this.emit("ready")));
    return this;
  }

  override _read(): void {
    relay(this, this[link].attached.promise.then((connection) => connection.read()), ([data, last]) => {
      this.bytesRead += data.byteLength;
      if (data.byteLength > 0 || !last) this.push(Buffer.from(data));
      if (last) this.push(null), this.read(0);
    });
  }
  override _write(chunk: Uint8Array, _encoding: string, done: Done): void {
    send(this, chunk, done);
  }
  override _final(done: Done): void {
    if (this[link].connection) send(this, undefined, done);
    else done();
  }
  override _destroy(error: Error | null, done: Done): void {
    this[link].connection?.close();
    [this[link].connection, this.connecting] = [undefined, false];
    touch(this);
    done(error);
    queueMicrotask(() => this.emit("close", error !== null));
  }

  destroySoon(): void {
    this.end(() => this.destroy());
  }
  setTimeout(milliseconds: number, listener?: () => void): this {
    this.timeout = needInteger("msecs", Math.ceil(milliseconds), 0, 2 ** 31 - 1);
    if (listener && milliseconds > 0) this.once("timeout", listener);
    else if (listener) this.off("timeout", listener);
    return touch(this), this;
  }
  address(): object {
    return {};
  }
}

// The server already sends without delay and keeps connections alive, and a socket never keeps its request going.
for (const name of ["setNoDelay", "setKeepAlive", "ref", "unref"]) {
  Object.assign(Methods.prototype, {
    [name]() {
      return this;
    },
  });
}

export function setUpSocket(self: Socket, { allowHalfOpen = false, signal, timeout, highWaterMark }: Options): void {
  Object.assign(self, { [link]: { attached: Promise.withResolvers() }, connecting: false, bytesRead: 0, bytesWritten: 0 });
  const writev = (chunks: { chunk: Uint8Array }[], done: Done) => send(self, Buffer.concat(chunks.map(({ chunk }) => chunk)), done);
  setUpDuplex(self, { allowHalfOpen, signal, highWaterMark, writev, emitClose: false });
  if (timeout) self.setTimeout(timeout);
}

export type Socket = Methods;
export const Socket = callable("Socket", Methods, setUpSocket);
