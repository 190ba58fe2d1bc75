// Chat rooms that remember what was said, and sleep while nobody speaks.
//
//   ledge deploy docs/examples/chat
//   npx wscat -c 'ws://chat.fn.localhost:9000/lobby?name=ann'

import { DurableObject } from "cloudflare:workers";

const KEPT_LINES = 100;
const MAX_NAME = 32;
const MAX_TEXT = 1000;

type Line = { name: string; text: string };

export class Room extends DurableObject {
  constructor(ctx: DurableObjectState, env: unknown) {
    super(ctx, env);
    ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS lines (id INTEGER PRIMARY KEY, name TEXT, text TEXT)");
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  }

  fetch(request: Request): Response {
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server);
    // Fields are lost when the room sleeps. An attachment stays with its socket.
    server.serializeAttachment(new URL(request.url).searchParams.get("name"));
    for (const line of this.ctx.storage.sql.exec<Line>("SELECT name, text FROM lines ORDER BY id")) {
      server.send(JSON.stringify(line));
    }
    return new Response(null, { status: 101, webSocket: client });
  }

  webSocketMessage(socket: WebSocket, text: string | ArrayBuffer): void {
    if (typeof text !== "string" || text.length > MAX_TEXT) {
      socket.close(1008, `Send text of at most ${MAX_TEXT} characters.`);
      return;
    }
    const { sql } = this.ctx.storage;
    const name = socket.deserializeAttachment<string>();
    sql.exec("INSERT INTO lines (name, text) VALUES (?, ?)", name, text);
    sql.exec("DELETE FROM lines WHERE id <= last_insert_rowid() - ?", KEPT_LINES);

    // Nobody is sent the line until it is durable.
    const line = JSON.stringify({ name, text });
    for (const member of this.ctx.getWebSockets()) {
      if (member.readyState === WebSocket.OPEN) member.send(line);
    }
  }
}

export default {
  fetch(request: Request, env: { ROOMS: DurableObjectNamespace<Room> }): Response | Promise<Response> {
    const url = new URL(request.url);
    const name = url.searchParams.get("name");
    if (request.headers.get("upgrade")?.toLowerCase() !== "websocket") {
      return new Response("Open a WebSocket to /ROOM?name=NAME.\n", { status: 426 });
    }
    if (!name || name.length > MAX_NAME) {
      return new Response(`Give a name of 1 to ${MAX_NAME} characters.\n`, { status: 400 });
    }
    return env.ROOMS.getByName(url.pathname).fetch(request);
  },
};
