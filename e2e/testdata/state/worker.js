import { DurableObject } from "cloudflare:workers";

export class Counter extends DurableObject {
  next() {
    const n = (this.ctx.storage.kv.get("n") ?? 0) + 1;
    this.ctx.storage.kv.put("n", n);
    return n;
  }
}

export default {
  async fetch(request, env) {
    const ticket = await env.COUNTER.getByName("door").next();
    const greeting = await env.DB.prepare("INSERT INTO guests (ticket) VALUES (?) RETURNING greeting").bind(ticket).first("greeting");
    return new Response(`${greeting}, guest ${ticket}`);
  },
};
