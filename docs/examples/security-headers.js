// Adds security headers to whatever a bucket answers.
//
//   ledge deploy docs/examples/security-headers.js --bucket site

const SECURITY_HEADERS = {
  "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
  "Referrer-Policy": "strict-origin-when-cross-origin",
  "Strict-Transport-Security": "max-age=31536000",
  "X-Content-Type-Options": "nosniff",
  "X-Frame-Options": "DENY",
};

export default {
  /** @param {Request} request */
  async fetch(request) {
    const original = await fetch(request);

    // A fetched response is immutable. The copy takes over its body unread.
    const response = new Response(original.body, original);
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) {
      response.headers.set(name, value);
    }
    return response;
  },
};
