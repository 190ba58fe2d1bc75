// Redirects a site's old paths, which are kept in KV and change without a deploy.
//
//   ledge deploy docs/examples/redirects --bucket site
//   ledge kv put redirects /manual /docs/

const MAX_KEY_BYTES = 512; // KV's limit; a URL's path is ASCII

interface Env {
  REDIRECTS: KVNamespace;
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const url = new URL(request.url);
    const isVisit = request.method === "GET" && !request.ledge?.caller;
    const target = isVisit && url.pathname.length <= MAX_KEY_BYTES ? await env.REDIRECTS.get(url.pathname) : null;
    if (target === null) {
      return request.ledge ? fetch(request) : new Response("No such redirect.\n", { status: 404 });
    }
    const next = new URL(target, url);
    next.search ||= url.search;
    return Response.redirect(next, 301);
  },
};
