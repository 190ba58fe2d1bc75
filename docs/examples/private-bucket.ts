// Lets whoever has a token read a private bucket. S3 clients keep their own rights.
//
//   ledge deploy docs/examples/private-bucket.ts --bucket reports --anonymous
//   printf %s "$TOKEN" | ledge script secret put private-bucket TOKEN
//   curl -H "Authorization: Bearer $TOKEN" http://localhost:9000/reports/2026.pdf

import { hasToken, unauthorized } from "./token";

interface Env {
  TOKEN?: string;
  BUCKET: R2Bucket; // bound by --anonymous, with root's rights
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    if (!request.ledge) return new Response("Ask the bucket, not the script.\n", { status: 404 });
    const { caller, key, operation } = request.ledge;
    if (caller !== null) return fetch(request);
    if (!(await hasToken(request, env.TOKEN))) return unauthorized();
    if (operation !== "GetObject") return new Response("The token only reads objects.\n", { status: 403 });

    const object = await env.BUCKET.get(key);
    if (object === null) return new Response("No such object.\n", { status: 404 });
    const headers = new Headers();
    object.writeHttpMetadata(headers);
    headers.set("etag", object.httpEtag);
    headers.set("cache-control", "private");
    // ledge applies HEAD, Range and conditions. An object stored compressed is sent as it is.
    return new Response(object.body, { headers, encodeBody: "manual" });
  },
};
