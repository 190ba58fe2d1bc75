import { DurableObject } from "cloudflare:workers";

interface Env {
  REMINDERS: DurableObjectNamespace<Reminder>;
  DB: D1Database;
}

export class Reminder extends DurableObject<Env> {
  set(time: number) {
    return this.ctx.storage.setAlarm(time);
  }

  async alarm() {
    await this.env.DB.prepare("INSERT INTO rung VALUES (?)").bind(this.ctx.id.name).run();
  }
}

export default {
  async fetch(request: Request, env: Env) {
    if (new URL(request.url).pathname !== "/set") {
      const rows = await env.DB.prepare("SELECT name FROM rung ORDER BY name").raw();
      return new Response(`[${rows.join("")}]`);
    }
    await env.DB.exec("CREATE TABLE rung (name)");
    const time = Date.now() + 4000;
    await Promise.all([..."abcdef"].map((name) => env.REMINDERS.getByName(name).set(time)));
    return new Response("set");
  },
};
