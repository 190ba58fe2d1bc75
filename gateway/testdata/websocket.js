// The scripts' side of websocket_test.go.
import { DurableObject } from "cloudflare:workers";

function answer(prepare, headers) {
  const [client, server] = new WebSocketPair();
  prepare(server);
  return new Response(null, { status: 101, webSocket: client, headers });
}

const flood = (socket, bytes = new Uint8Array(1 << 20)) => { for (let i = 0; i < 48; i++) socket.send(bytes); };
const ends = []; // what became of the echoing sockets

function echo(socket) {
  socket.accept();
  socket.onmessage = ({ data }) => {
    if (data === "flood") flood(socket);
    else if (data === "spin") for (;;);
    else socket.send(data);
  };
  socket.onclose = ({ code, reason, wasClean }) => ends.push(`${code} ${wasClean} ${reason}`);
}

export class Room extends DurableObject {
  instance = crypto.randomUUID();

  fetch(request) {
    const name = new URL(request.url).searchParams.get("name");
    if (!name) return new Response(ends.join("\n"));
    if (name === "plain") return answer(echo);
    this.ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    return answer((socket) => {
      this.ctx.acceptWebSocket(socket, [name]);
      socket.serializeAttachment({ name, padding: "x".repeat(15_000) });
    });
  }

  webSocketMessage(socket, message) {
    if (message === "instance") return socket.send(this.instance);
    if (message === "abort") return this.ctx.abort("asked to");
    if (message === "throw") throw new Error("asked to");
    if (message !== "who") return socket.send(message);
    const { ctx } = this, pinged = ctx.getWebSocketAutoResponseTimestamp(socket) !== null;
    socket.send(`${socket.deserializeAttachment().name} ${ctx.getTags(socket)} of ${ctx.getWebSockets().length} ${pinged}`);
  }

  webSocketClose(socket, code) { this.tell(socket, `left ${code}`); }
  webSocketError(socket, error) { this.tell(socket, error.message); }
  tell(socket, news) { this.ctx.getWebSockets("ann")[0]?.send(`${socket.deserializeAttachment().name}: ${news}`); }
}

// dial reports the events of an outbound socket.
const dial = (url) => new Promise((resolve) => {
  const socket = new WebSocket(url, ["chat", "other"]), seen = [socket.readyState];
  socket.onopen = () => (seen.push(socket.protocol), socket.send("out"));
  socket.onmessage = ({ data }) => (seen.push(data), socket.close(4000, "done"));
  socket.onerror = ({ message }) => seen.push(message);
  socket.onclose = ({ code }) => resolve(new Response([...seen, code].join(" ")));
});

export default {
  async fetch(request, env) {
    const { pathname, searchParams } = new URL(request.url), to = searchParams.get("to");
    switch (pathname) {
      case "/echo": return answer(echo, request.headers.has("sec-websocket-protocol") ? { "sec-websocket-protocol": "chat" } : {});
      case "/service": return env.SELF.fetch("http://self/echo", request);
      case "/proxy": return fetch(to, request);
      case "/dial": return dial(to);
      case "/cache": return caches.default.put("http://a.test/", answer(() => {})).catch((error) => new Response(error.message));
      case "/crowd": // so many objects that the idle ones are evicted
        for (let i = 0; i < 300; i++) await (await env.ROOM.get(env.ROOM.newUniqueId()).fetch("http://room/")).text();
        return new Response("crowded");
      case "/room": return env.ROOM.getByName("room").fetch(request);
      default: return new Response("no socket here", { status: 404 });
    }
  },
};
