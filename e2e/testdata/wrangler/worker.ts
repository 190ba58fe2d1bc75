import note from "./note.txt";

interface Env {
  GREETING: string;
  PASSWORD?: string;
  VISITS: { get(key: string): Promise<string | null>; put(key: string, value: string): Promise<void> };
}

export default {
  async fetch(request: Request, env: Env) {
    if (request.url.endsWith("/fail")) {
      console.log("failing");
      throw new RangeError("out of stock");
    }
    const visit = Number(await env.VISITS.get("count")) + 1;
    await env.VISITS.put("count", String(visit));
    return new Response(`first, ${env.GREETING} ${note}, ${env.PASSWORD ?? "no secret"}, visit ${visit}`);
  },
  scheduled() {},
};
