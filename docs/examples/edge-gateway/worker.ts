// Checks a bearer token, picks an origin by the visitor's country, and streams
// the request there and the answer back. An origin on a private network needs
// --allow-net, and docs/proxies.md says where the country comes from.
//
//   ledge deploy docs/examples/edge-gateway
//   printf %s "$TOKEN" | ledge script secret put edge-gateway TOKEN
//   ledge kv put origins default https://us.example.com
//   ledge kv put origins DE https://eu.example.com
//   curl -H "Authorization: Bearer $TOKEN" http://edge-gateway.fn.localhost:9000/orders

import { hasToken, unauthorized } from "../token";

interface Env {
  TOKEN?: string;
  ORIGINS: KVNamespace;
}

/** Passes bytes on as they come, and logs their number at the end. */
function counting(label: string): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, output) {
      bytes += chunk.byteLength;
      output.enqueue(chunk);
    },
    flush: () => console.log(`${label}: ${bytes} bytes`),
  });
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    if (!(await hasToken(request, env.TOKEN))) return unauthorized();

    const country = request.cf?.country ?? "XX";
    const origin = (await env.ORIGINS.get(country)) ?? (await env.ORIGINS.get("default"));
    if (origin === null) return new Response(`No origin serves ${country}.\n`, { status: 503 });

    // Not new URL(path, origin): a path that begins with // would choose the host.
    const { pathname, search } = new URL(request.url);
    const forwarded = new Request(new URL(origin).origin + pathname + search, request);
    forwarded.headers.delete("authorization");
    forwarded.headers.set("x-client-country", country);

    try {
      const answer = await fetch(forwarded);
      return new Response(answer.body?.pipeThrough(counting(`${country} ${pathname}`)), answer);
    } catch (error) {
      console.error(error);
      return new Response("The origin could not be reached.\n", { status: 502 });
    }
  },
};
