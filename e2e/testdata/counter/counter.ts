import { DurableObject } from "cloudflare:workers";

export class Counter extends DurableObject {
  sql = this.ctx.storage.sql;

  constructor(ctx: DurableObjectState, env: unknown) {
    super(ctx, env);
    this.sql.exec(`
      CREATE TABLE IF NOT EXISTS given (number INTEGER PRIMARY KEY, caller TEXT UNIQUE);
      CREATE TABLE IF NOT EXISTS ballast (id INTEGER PRIMARY KEY, stamp INTEGER, data BLOB)`);
  }

  // It awaits between the read and the write, and does not await the write: the gates must make that safe.
  async take(caller: string) {
    const number = ((await this.ctx.storage.get<number>("last")) ?? 0) + 1;
    this.ctx.storage.put("last", number);
    this.sql.exec("INSERT INTO given VALUES (?, ?)", number, caller);
    if (number % 100 === 1) {
      // A transaction that takes the store several commits.
      for (let id = 0; id < 200; id++) this.sql.exec("REPLACE INTO ballast VALUES (?, ?, randomblob(3000))", id, number);
    }
    return number;
  }

  peek() {
    return this.ctx.storage.get<number>("last");
  }

  async audit() {
    return {
      integrity: this.sql.exec("PRAGMA integrity_check").toArray().map((row) => row.integrity_check).join("; "),
      last: await this.ctx.storage.get("last"),
      callers: this.sql.exec("SELECT caller FROM given ORDER BY number").toArray().map((row) => row.caller),
      stamps: this.sql.exec("SELECT DISTINCT stamp FROM ballast").toArray().map((row) => row.stamp),
    };
  }
}

export default {
  async fetch(request: Request, env: { COUNTER: DurableObjectNamespace<Counter> }) {
    const query = new URL(request.url).searchParams;
    const counter = env.COUNTER.getByName(query.get("name") ?? "the one");
    if (query.has("peek")) return Response.json(await counter.peek());
    const caller = query.get("caller");
    return Response.json(await (caller ? counter.take(caller) : counter.audit()));
  },
};
