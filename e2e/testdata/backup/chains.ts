import { DurableObject } from "cloudflare:workers";

export class Chain extends DurableObject {
  sql = this.ctx.storage.sql;

  constructor(ctx: DurableObjectState, env: unknown) {
    super(ctx, env);
    this.sql.exec("CREATE TABLE IF NOT EXISTS steps (number INTEGER PRIMARY KEY, ballast BLOB)");
  }

  async step() {
    return this.sql.exec("INSERT INTO steps (ballast) VALUES (randomblob(5000)) RETURNING number").one().number;
  }

  async audit() {
    return this.sql.exec("SELECT count(*) AS durable, (SELECT * FROM pragma_integrity_check) AS integrity FROM steps").one();
  }
}

export default {
  async fetch(request: Request, env: { CHAIN: DurableObjectNamespace<Chain>; KV: KVNamespace; TOKEN: string }) {
    const name = new URL(request.url).pathname.slice(1);
    const chain = env.CHAIN.getByName(name);
    if (request.method === "POST") {
      await env.KV.put(name, String(await chain.step()));
      return new Response();
    }
    return Response.json({ ...(await chain.audit()), kv: Number(await env.KV.get(name)), token: env.TOKEN });
  },
};
