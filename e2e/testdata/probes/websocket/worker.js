// GET / lists the probes, and GET /NAME runs one. expected.json is what workerd answers.
import { DurableObject } from "cloudflare:workers";

const attempt = async (fn) => { try { return (await fn()) ?? null; } catch (error) { return { threw: error.name }; } };
const attempts = (...fns) => Promise.all(fns.map(attempt));
const next = (socket, type = "message") => new Promise((resolve) => socket.addEventListener(type, resolve, { once: true }));
const pair = () => Object.values(new WebSocketPair());
const joined = (options) => pair().map((end) => (end.accept(options), end));
const closing = ({ code, reason, wasClean }) => [code, reason, wasClean];
const upgrade = { headers: { upgrade: "websocket" } };

async function ask(socket, message) {
  const reply = next(socket);
  socket.send(message);
  return (await reply).data;
}

export class Room extends DurableObject {
  fetch(request) {
    const [client, server] = pair();
    this.ctx.acceptWebSocket(server, new URL(request.url).searchParams.getAll("tag"));
    return new Response(null, { status: 101, webSocket: client, headers: { "x-note": "kept" } });
  }

  async webSocketMessage(socket, message) {
    if (typeof message !== "string") return socket.send(`${message.constructor.name} ${message.byteLength}`);
    socket.send(JSON.stringify(await attempt(() => this[message](socket))));
  }

  webSocketClose(socket, ...how) {
    const listed = this.ctx.getWebSockets();
    for (const other of listed) if (other !== socket) other.send(JSON.stringify([...how, socket.readyState, listed.length]));
  }

  tags(socket) {
    const count = (tag) => this.ctx.getWebSockets(tag).length;
    return [this.ctx.getTags(socket).sort(), count(), count("a"), count("b"), count("c"), this.ctx.getWebSockets().includes(socket)];
  }

  attachment(socket) {
    const before = socket.deserializeAttachment(), value = { seen: new Set([1]) };
    socket.serializeAttachment(value);
    value.seen.add(2);
    return [before, [...socket.deserializeAttachment().seen]];
  }

  automate() {
    const before = this.ctx.getWebSocketAutoResponse();
    this.ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    const { request, response } = this.ctx.getWebSocketAutoResponse();
    return [before, request, response];
  }

  answered(socket) { return this.ctx.getWebSocketAutoResponseTimestamp(socket) instanceof Date; }
  first() { return new Promise((resolve) => (this.resume = resolve)); }
  second() { setTimeout(() => this.resume("first"), 1); return "second"; }
  leave(socket) { socket.close(4001, "enough"); return new Promise(() => {}); }

  timeout() {
    const before = this.ctx.getHibernatableWebSocketEventTimeout();
    this.ctx.setHibernatableWebSocketEventTimeout(5000);
    return [before, this.ctx.getHibernatableWebSocketEventTimeout()];
  }

  async refusals(socket) {
    const { ctx } = this;
    const outcomes = await attempts(
      () => ctx.acceptWebSocket(pair()[1], [..."abcdefghijk"]),
      () => ctx.acceptWebSocket(pair()[1], ["x".repeat(257)]),
      () => ctx.acceptWebSocket(joined()[1]),
      () => ctx.acceptWebSocket({}),
      () => ctx.getTags(pair()[1]),
      () => socket.accept(),
      () => socket.serializeAttachment("x".repeat(17000)),
      () => socket.serializeAttachment(() => {}),
      () => ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("x".repeat(2049), "")),
      () => ctx.setHibernatableWebSocketEventTimeout(604800001),
    );
    return outcomes.map((outcome) => outcome?.threw);
  }
}

async function enter(room, query = "") {
  const { webSocket } = await room.fetch(`https://room/?${query}`, upgrade);
  webSocket.accept();
  return webSocket;
}
const call = async (socket, method) => JSON.parse(await ask(socket, method));

const probes = {
  "pair-shape"() {
    const ends = new WebSocketPair(), [a] = ends;
    return [Object.keys(ends), a === ends[0], a instanceof WebSocket, a instanceof EventTarget, a.readyState, a.url, a.protocol, a.extensions,
      a.binaryType, a.onmessage, WebSocket.OPEN, WebSocket.READY_STATE_CLOSED, a.CLOSING];
  },
  async "text-and-binary"() {
    const [a, b] = joined();
    b.onmessage = ({ data }) => b.send(data);
    b.binaryType = "arraybuffer";
    const bytes = new Uint8Array([1, 2, 3]), blob = await ask(a, bytes.subarray(1));
    a.binaryType = "arraybuffer";
    return [await ask(a, "héllo 🙂"), await ask(a, ""), await ask(a, 7), blob.constructor.name, [...(await blob.bytes())],
      (await ask(a, new ArrayBuffer(0))).byteLength, (await ask(a, "é".repeat(1 << 20))).length];
  },
  async "sent-before-accept"() {
    const [a, b] = pair(), got = [];
    a.accept();
    for (const word of ["one", "two"]) a.send(word);
    a.close();
    b.addEventListener("message", (event) => got.push([event.data, event instanceof MessageEvent]));
    b.accept();
    return [closing(await next(b, "close")), got];
  },
  async "close-handshake"() {
    const [a, b] = joined(), events = Promise.all([next(a, "close"), next(b, "close")]);
    a.close(4000, "done");
    const during = [a.readyState, await attempt(() => a.send("late")), await attempt(() => a.close())];
    return [during, (await events).map(closing), a.readyState, b.readyState];
  },
  async "half-open"() {
    const [a, b] = joined({ allowHalfOpen: true }), events = Promise.all([next(a), next(a, "close")]);
    a.close(1000);
    await next(b, "close");
    const state = b.readyState;
    b.send("still here");
    b.close(3000, "now");
    const [message, close] = await events;
    return [state, message.data, closing(close)];
  },
  "close-event"() {
    return [closing(new CloseEvent("close", { code: 1000, reason: "r", wasClean: true })), closing(new CloseEvent("close"))];
  },
  "refusals"() {
    const [a] = joined();
    return attempts(
      () => pair()[0].send("x"), () => pair()[0].close(), () => a.close(1005), () => a.close(999), () => a.close(1000, "x".repeat(124)),
      () => a.close(undefined, "why"), () => new Response(null, { status: 101 }), () => new Response(null, { webSocket: pair()[0] }),
      () => new Response("body", { status: 101, webSocket: pair()[0] }), () => new Response(null, { status: 101, webSocket: {} }),
      () => new Response(null, { status: 101, webSocket: pair()[0] }).clone(),
      () => new WebSocket("https://a.test/"), () => new WebSocket("nowhere"), () => new WebSocket("ws://a.test/#x"),
      () => new WebSocket("ws://a.test/", ["a", "a"]), () => new WebSocket("ws://a.test/", "a b"),
    );
  },
  async "response"(room) {
    const response = await room.fetch("https://room/", upgrade), copy = new Response(response.body, response);
    return [response.status, response.ok, response.body, response.headers.get("x-note"), copy.status, copy.webSocket === response.webSocket];
  },
  async "not-asked-for"(room) { return "threw" in (await attempt(() => room.fetch("https://room/"))); },
  async "tags"(room) {
    await enter(room, "tag=a");
    return call(await enter(room, "tag=b&tag=a&tag=b"), "tags");
  },
  "attachment": async (room) => call(await enter(room), "attachment"),
  "object-binary": async (room) => ask(await enter(room), new Uint8Array(600_000)),
  "event-timeout": async (room) => call(await enter(room), "timeout"),
  "object-refusals": async (room) => call(await enter(room), "refusals"),
  async "auto-response"(room) {
    const socket = await enter(room);
    return [await call(socket, "automate"), await call(socket, "answered"), await ask(socket, "ping"), await call(socket, "answered")];
  },
  async "handlers-overlap"(room) {
    const socket = await enter(room);
    socket.send("first");
    return [await call(socket, "second"), (await next(socket)).data];
  },
  async "client-closes"(room) {
    const leaver = await enter(room), news = next(await enter(room));
    leaver.close(4002, "bye");
    return JSON.parse((await news).data);
  },
  async "object-closes"(room) {
    const socket = await enter(room);
    socket.send("leave");
    return closing(await next(socket, "close"));
  },
};

export default {
  async fetch(request, { ROOM }) {
    const name = new URL(request.url).pathname.slice(1);
    return Response.json(name ? await attempt(() => probes[name](ROOM.get(ROOM.newUniqueId()))) : Object.keys(probes));
  },
};
