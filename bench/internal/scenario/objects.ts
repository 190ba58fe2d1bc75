// The Worker behind the scenarios of Durable Objects: /ACTION/NAME calls that method of that object.
import { DurableObject } from "cloudflare:workers";

declare global {
  interface DurableObjectStorage {
    get<Value>(key: string): Promise<Value | undefined>;
    put(key: string, value: unknown): Promise<void>;
  }
  interface DurableObjectState {
    abort(reason: string): void;
  }
}

type Actions = Record<string, (argument?: number) => string | number>;

const rowBytes = 64 << 10;

export class Subject extends DurableObject {
  fresh = true;

  async increment() {
    const count = ((await this.ctx.storage.get<number>("count")) ?? 0) + 1;
    this.ctx.storage.put("count", count);
    return count;
  }

  // Writes 1 MiB that cannot be compressed, from a row on.
  fill(first: number) {
    const sql = this.ctx.storage.sql;
    sql.exec("CREATE TABLE IF NOT EXISTS noise (id INTEGER PRIMARY KEY, data BLOB)");
    for (let id = first; id < first + 16; id++) sql.exec("REPLACE INTO noise VALUES (?, randomblob(?))", id, rowBytes);
    return "filled";
  }

  // Reads the last row, and says whether this call woke the object.
  peek() {
    const { size } = this.ctx.storage.sql.exec("SELECT length(data) AS size FROM noise ORDER BY id DESC LIMIT 1").one();
    const woken = this.fresh;
    this.fresh = false;
    return `${woken} ${size}`;
  }

  stop() {
    this.ctx.abort("stopped");
  }

  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  webSocketMessage(socket: WebSocket, message: string) {
    socket.send(message);
  }
}

export default {
  async fetch(request: Request, env: { SUBJECT: DurableObjectNamespace<Actions> }) {
    const [, , , action, name, argument] = request.url.split("/");
    const stub = env.SUBJECT.getByName(name);
    if (action === "socket") return stub.fetch(request);
    if (action === "stop") return new Response(String(await stub.stop().catch(() => "stopped")));
    return new Response(String(await stub[action](Number(argument))));
  },
};
