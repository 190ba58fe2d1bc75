import { unsupported } from "./internal/errors";
import { isIP, isIPv4, isIPv6 } from "./internal/ip";
import { load } from "./internal/native";

// Drivers import this module even where they connect by cloudflare:sockets, so streams are not compiled until a socket is made.
function connect(...args: unknown[]): unknown {
  const { connectArguments, Socket } = load("internal/socket"), [options, listener] = connectArguments(args);
  return new Socket(options).connect(options, listener);
}

export default {
  get Socket() {
    return load("internal/socket").Socket;
  },
  connect,
  createConnection: connect,
  isIP,
  isIPv4,
  isIPv6,
  ...unsupported("net", "BlockList Server SocketAddress createServer"),
};
