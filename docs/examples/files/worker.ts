// Short links to the objects of a private bucket. A link is a KV pair, so it can
// expire, and the download never passes through the script.
//
//   ledge deploy docs/examples/files
//   aws s3 cp report.pdf s3://files/2026/report.pdf
//   ledge kv put links report 2026/report.pdf
//   curl -O http://files.fn.localhost:9000/report

interface Env {
  CACHE_CONTROL: string;
  LINKS: KVNamespace;
  FILES: R2Bucket;
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const link = new URL(request.url).pathname.slice(1);
    const key = /^[\w-]{1,64}$/.test(link) ? await env.LINKS.get(link) : null;
    const object = key ? await env.FILES.get(key) : null;
    if (object === null) {
      return new Response("No such link.\n", { status: 404 });
    }
    const headers = new Headers();
    object.writeHttpMetadata(headers);
    headers.set("etag", object.httpEtag);
    headers.set("cache-control", env.CACHE_CONTROL);
    return new Response(object.body, { headers, encodeBody: "manual" }); // one stored compressed goes as it is
  },
};
