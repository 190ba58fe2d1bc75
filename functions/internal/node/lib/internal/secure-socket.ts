import { Buffer } from "./buffer";
import { coded, wrongType } from "./errors";
import type { Connection, Session } from "./native";
import { attach, connectArguments, dialFor, link, setUpSocket, Socket } from "./socket";
import { callable, type Options } from "./stream/base";

const session = Symbol("session");

/** Joins a string, a Buffer or a list of them. */
const join = (value: any, separator: string): string =>
  [value ?? []].flat().map((part) => Buffer.from(part.pem ?? part).toString()).join(separator);

/** Refuses what the server's TLS would otherwise ignore, to the script's loss. */
function check(options: Options): void {
  for (const name of ["pfx", "passphrase", "crl", "pskCallback", "isServer"]) {
    if (options[name]) throw coded(Error, "ERR_OPTION_NOT_IMPLEMENTED", `The options.${name} option is not supported`);
  }
  if (options.socket && !(options.socket instanceof Socket)) throw wrongType("options.socket", "an instance of net.Socket", options.socket);
}

function handshake(socket: TLSSocket, plain: Connection, options: Options): void {
  const { ca, cert, key, ALPNProtocols, checkServerIdentity, rejectUnauthorized } = options;
  const name: string = options.servername || options.host || socket.remoteAddress || "localhost";
  const secure = plain.secure(name, join(ca, "\n"), join(cert, "\n"), join(key, "\n"), join(ALPNProtocols, ","), rejectUnauthorized === false);
  attach(socket, secure, (agreed) => {
    socket[session] = agreed;
    const objection = agreed.distrust ? undefined : checkServerIdentity?.(name, socket.getPeerCertificate());
    if (objection && rejectUnauthorized !== false) return void socket.destroy(objection);
    const distrust = objection?.message ?? agreed.distrust.split(": ")[0];
    Object.assign(socket, { authorized: !distrust, authorizationError: distrust || null, alpnProtocol: agreed.protocol || false, servername: name });
    for (const event of [...(options.socket ? [] : ["connect", "ready"]), "secureConnect", "secure"]) socket.emit(event);
  });
}

/** Takes the connection from a plain socket, once that has sent all that it was given. */
function takeOver(socket: TLSSocket, plain: Socket, options: Options): void {
  [socket.remoteAddress, socket.remotePort, socket.connecting] = [plain.remoteAddress, plain.remotePort, true];
  const failed = (error?: Error | null) => void socket.destroy(error);
  plain.on("error", failed).once("close", () => failed());
  socket.once("close", () => plain.destroy());
  plain.write(Buffer.alloc(0), (error) => {
    const { connection } = plain[link];
    if (error || !connection) return failed(error);
    plain[link].connection = undefined;
    try {
      handshake(socket, connection, options);
    } catch (thrown) {
      connection.close();
      failed(thrown as Error);
    }
  });
}

class Methods extends Socket {
  declare [session]?: Session;

  get encrypted(): boolean {
    return true;
  }
  getProtocol(): string | null {
    return this[session]?.version ?? null;
  }
  getCipher(): object | undefined {
    return this[session] && { name: this[session].cipher, standardName: this[session].cipher, version: this[session].version };
  }
  getPeerCertificate(): object {
    return this[session] ? { raw: Buffer.from(this[session].certificate) } : {};
  }
  override connect(): never {
    throw coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", "A TLSSocket is connected by tls.connect()");
  }
}

export type TLSSocket = Methods;
export const TLSSocket = callable("TLSSocket", Methods, (self, options) => {
  if (options instanceof Socket) throw coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", "Use tls.connect({ socket }) to begin TLS on a socket");
  setUpSocket(self, options);
  Object.assign(self, { authorized: false });
});

export function connect(...args: unknown[]): TLSSocket {
  const [given, listener] = connectArguments(args), options = { ...given, ...given.secureContext?.options };
  check(options);
  const socket = new TLSSocket(options);
  if (listener) socket.once("secureConnect", listener);
  if (options.socket) takeOver(socket, options.socket, options);
  else handshake(socket, dialFor(socket, options), options);
  return socket;
}
