// Serves a bucket at /r2/KEY and a namespace at /kv/KEY. /copied/KEY is /r2/KEY
// with every chunk handled by the script.
const copied = (body) => body.pipeThrough(new TransformStream({ transform: (chunk, c) => c.enqueue(chunk) }));

export default {
  async fetch(request, { FILES, KV }) {
    const { pathname, searchParams } = new URL(request.url), [, store, key] = pathname.split("/");
    if (store === "kv") {
      return new Response(await (request.method === "PUT" ? KV.put(key, request.body) : KV.get(key, "stream")));
    }
    if (request.method === "DELETE") return new Response(await FILES.delete(key));
    if (request.method === "PUT") {
      const options = { httpMetadata: request.headers, customMetadata: Object.fromEntries(searchParams) };
      return new Response((await FILES.put(key, request.body, options)).httpEtag);
    }
    if (!key) return Response.json((await FILES.list()).objects.map((object) => object.key));

    const object = await FILES.get(key, { range: request.headers, onlyIf: request.headers });
    if (!object) return new Response(null, { status: 404 });
    const headers = new Headers({ etag: object.httpEtag, "x-custom": new URLSearchParams(object.customMetadata) });
    object.writeHttpMetadata(headers);
    if (!object.body) return new Response(null, { status: 304, headers });
    return new Response(store === "copied" ? copied(object.body) : object.body, { headers });
  },
};
