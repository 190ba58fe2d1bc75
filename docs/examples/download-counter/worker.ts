// Counts the requests for each object of a bucket, in SQL. The objects' bytes
// never pass through the script. A HEAD or a range counts as a request.
//
//   ledge deploy docs/examples/download-counter --bucket releases
//   curl http://download-counter.fn.localhost:9000/releases     # the top 100, which anyone may read

import { DurableObject } from "cloudflare:workers";

interface Env {
  TALLY: DurableObjectNamespace<Tally>;
}

type Count = { key: string; downloads: number };

/** The counts of one bucket. */
export class Tally extends DurableObject<Env> {
  add(key: string): void {
    const { sql } = this.ctx.storage;
    sql.exec("CREATE TABLE IF NOT EXISTS counts (key TEXT PRIMARY KEY, downloads INTEGER NOT NULL)");
    sql.exec("INSERT INTO counts VALUES (?, 1) ON CONFLICT (key) DO UPDATE SET downloads = downloads + 1", key);
  }

  /** It writes nothing, so a visitor cannot fill the store by making up names. */
  top(): Count[] {
    const { sql } = this.ctx.storage;
    if (sql.exec("SELECT 1 FROM sqlite_master WHERE name = 'counts'").toArray().length === 0) return [];
    return sql.exec<Count>("SELECT key, downloads FROM counts ORDER BY downloads DESC, key LIMIT 100").toArray();
  }
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    if (!request.ledge) {
      const bucket = new URL(request.url).pathname.slice(1, 64);
      return Response.json(await env.TALLY.getByName(bucket).top());
    }
    const { bucket, key, operation } = request.ledge;
    const response = await fetch(request);
    if (operation === "GetObject" && response.ok) await env.TALLY.getByName(bucket).add(key);
    return response;
  },
};
