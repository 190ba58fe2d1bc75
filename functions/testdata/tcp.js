// Each case gives a string, which sockets_test.go knows. The ports are its servers'.
import { connect } from "cloudflare:sockets";
import dns from "node:dns/promises";
import { once } from "node:events";
import net from "node:net";
import { text } from "node:stream/consumers";
import tls from "node:tls";

const host = "origin.test", [echo, greeter, secure, upgrading, refusing, resetting] = [7, 13, 443, 587, 9, 10];
const at = (port, options) => connect({ hostname: host, port }, options);
const all = (socket) => new Response(socket.readable).text();
const failure = (work) => (async () => work())().then(() => "no failure", (error) => `${error.name} ${error.message}`);

async function converse(socket, message) {
  const writer = socket.writable.getWriter();
  const [answer] = await Promise.all([all(socket), writer.write(message), writer.close()]);
  await socket.closed;
  return answer;
}

// Line keeps one socket for all of its requests.
export class Line {
  socket = at(echo);
  reader = this.socket.readable.getReader();
  writer = this.socket.writable.getWriter();

  async fetch(request) {
    const message = await request.text();
    if (!message) return new Response(await this.socket.close());
    await this.writer.write(message);
    return new Response((await this.reader.read()).value);
  }
}

let kept;

const cases = {
  async echo() {
    const socket = connect(`${host}:${echo}`);
    return [(await socket.opened).remoteAddress, await converse(socket, new TextEncoder().encode("é"))];
  },
  async large() {
    const message = "0123456789abcde".repeat(300_000);
    return (await converse(at(echo), message)) === message;
  },
  async peerCloses() {
    const socket = at(greeter), greeting = await all(socket);
    await socket.closed;
    return [greeting, await failure(() => socket.writable.getWriter().write("late")).then((text) => text.split(" ")[0])];
  },
  async halfOpen() {
    const socket = at(greeter, { allowHalfOpen: true }), greeting = await all(socket), writer = socket.writable.getWriter();
    await Promise.all([writer.write("after the greeting"), writer.close(), socket.closed]);
    return greeting;
  },
  async closeFlushes() {
    const socket = at(greeter, { allowHalfOpen: true }), writer = socket.writable.getWriter();
    writer.write("queued ");
    writer.write("writes");
    return [await socket.close(), await socket.closed, await socket.close(), "closed"].join("");
  },
  async closeEndsReads() {
    const socket = at(echo), read = socket.readable.getReader().read();
    await socket.opened;
    socket.close();
    return (await read).done;
  },
  async refused() {
    const socket = at(refusing);
    return [...new Set(await Promise.all([() => socket.opened, () => socket.closed, () => all(socket), () => socket.writable.getWriter().write("a")].map(failure)))];
  },
  reset: () => failure(() => { const socket = at(resetting); socket.writable.getWriter().write("a"); return socket.closed; }),
  private: () => failure(() => connect("inner.test:7").opened),
  unknown: () => failure(() => connect("nowhere.test:7").opened),
  unbound: () => failure(() => connect("0123.hyperdrive.local:5432").opened),
  async misuse() {
    const misuses = [
      () => connect(host), () => connect("a b:7"), () => connect({ port: 7 }), () => at(0), () => at(1.5), () => connect(`${"a".repeat(256)}:7`),
      () => at(echo, { secureTransport: "maybe" }), () => at(echo).startTls(), () => at(secure, { secureTransport: "on" }).startTls(),
    ];
    return misuses.filter((misuse) => { try { misuse(); } catch (error) { return error instanceof TypeError; } }).length === misuses.length;
  },
  async tooMany() {
    const sockets = Array.from({ length: 24 }, () => at(echo));
    await Promise.all(sockets.map((socket) => socket.opened));
    const refusal = await failure(() => at(echo).opened);
    await sockets[0].close();
    return [refusal, await converse(at(echo), "room")];
  },
  untrusted: () => failure(() => at(secure, { secureTransport: "on" }).opened),
  keep: async () => (await (kept = at(echo)).opened, "kept"),
  reuse: () => failure(() => kept.writable.getWriter().write("a")),

  async object({ LINE }) {
    const answers = [];
    for (const body of ["a", "b", ""]) answers.push(await (await LINE.getByName("one").fetch("http://line/", { method: "POST", body })).text());
    return answers;
  },

  async net() {
    const events = [], socket = net.connect(echo, host).setEncoding("utf8");
    for (const name of ["connect", "ready", "data", "end", "finish", "close"]) socket.on(name, (value = "") => events.push(name + value));
    socket.end("é");
    await once(socket, "close");
    return [...events.sort(), socket.bytesRead, socket.bytesWritten];
  },
  async netBackpressure() {
    const socket = net.connect(echo, host), block = new Uint8Array(1 << 20);
    let sent = 0;
    for (let stalled = false; !stalled && sent < 200; sent++) {
      stalled = await new Promise((resolve) => (socket.write(block, () => resolve(false)), setTimeout(resolve, 100, true)));
    }
    let received = 0;
    for await (const chunk of socket.end()) received += chunk.length;
    return [sent < 200, received === sent * block.length];
  },
  netRefused: async () => (await once(net.connect({ host, port: refusing }), "error"))[0].code,
  netTimeout: async () => (await once(net.connect(echo, host).setTimeout(1), "timeout"), "idle"),
  async tls({ CA }) {
    const socket = tls.connect({ host, port: secure, servername: "example.com", ca: [CA], ALPNProtocols: ["echo"] });
    await once(socket, "secureConnect");
    return [socket.authorized, socket.alpnProtocol, socket.getProtocol(), await text(socket.end("secret"))];
  },
  tlsWrongName: async ({ CA }) => (await once(tls.connect(secure, host, { ca: CA }), "error"))[0].code,
  tlsBadOption: async () => (await once(tls.connect(secure, host, { ca: "text" }), "error"))[0].message,
  tlsLongOption: () => failure(() => tls.connect(secure, host, { ca: "a".repeat(2 << 20) })),
  async tlsTolerant() {
    const socket = tls.connect({ host, port: secure, servername: "example.com", rejectUnauthorized: false });
    return [await text(socket.end("secret")), socket.authorized, socket.authorizationError];
  },
  async tlsUpgrade({ CA }) {
    const plain = net.connect(upgrading, host);
    const [greeting] = await once(plain, "data");
    plain.write("!");
    return [greeting, await text(tls.connect({ socket: plain, servername: "example.com", ca: CA }).end("secret"))];
  },
  dns: async () => [await dns.resolve4(host), (await dns.lookup(host)).family, await dns.lookup("inner.test").catch((error) => error.code)],
};

export default {
  async fetch(request, env) {
    const name = new URL(request.url).pathname.slice(1);
    return new Response(name === "stream" ? at(greeter).readable : String(await cases[name](env)));
  },
};
