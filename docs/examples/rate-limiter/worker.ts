// Limits how often each caller may use a bucket. Every caller has a Durable
// Object, so the count is exact however many runners serve the script.
//
//   ledge deploy docs/examples/rate-limiter --bucket photos

import { DurableObject } from "cloudflare:workers";

interface Env {
  BURST: number;
  PER_MINUTE: number;
  ALLOWANCE: DurableObjectNamespace<Allowance>;
}

/** A token bucket. */
export class Allowance extends DurableObject<Env> {
  /** Takes a token and returns 0, or returns the seconds until there is one. */
  async take(): Promise<number> {
    const { storage } = this.ctx;
    const now = Date.now();
    const interval = 60_000 / this.env.PER_MINUTE;
    const full = Math.max(storage.kv.get<number>("full") ?? 0, now) + interval; // when every token would be back
    const early = full - now - this.env.BURST * interval;
    if (early > 0) return Math.ceil(early / 1000);
    storage.kv.put("full", full);
    await storage.setAlarm(Math.ceil(full));
    return 0;
  }

  /** A caller who has every token back needs no storage. */
  async alarm(): Promise<void> {
    const { storage } = this.ctx;
    if ((storage.kv.get<number>("full") ?? 0) <= Date.now()) await storage.deleteAll();
  }
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    if (!request.ledge) return new Response("Ask the bucket, not the script.\n", { status: 404 });
    const { caller } = request.ledge;
    const name = caller === null ? `address ${request.headers.get("cf-connecting-ip")}` : `user ${caller}`;
    const wait = await env.ALLOWANCE.getByName(name).take();
    if (wait === 0) return fetch(request);
    return new Response("Too many requests.\n", { status: 429, headers: { "retry-after": String(wait) } });
  },
};
