// Bearer tokens, for the examples that check one.

const digest = (text: string) => crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));

/** Reports whether a request carries the token. While none is set, no request does. */
export async function hasToken(request: Request, token: string | undefined): Promise<boolean> {
  const given = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (!given || !token) return false;
  // Digests have one length, so the time taken says nothing about the token.
  return crypto.subtle.timingSafeEqual(await digest(given), await digest(token));
}

export function unauthorized(): Response {
  return new Response("A valid bearer token is needed.\n", { status: 401, headers: { "www-authenticate": "Bearer" } });
}
