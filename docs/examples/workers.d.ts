// Types for the parts of the Workers API that the examples use and browsers lack.
// A project that has Cloudflare's own declarations does not need this file.

interface Request {
  readonly cf?: { readonly colo?: string; readonly country?: string };
}

interface ResponseInit {
  /** "manual" says that the body already has its Content-Encoding. */
  encodeBody?: "automatic" | "manual";
}

interface SubtleCrypto {
  timingSafeEqual(a: BufferSource, b: BufferSource): boolean;
}

interface RewrittenElement {
  setAttribute(name: string, value: string): this;
  prepend(content: string, options?: { html?: boolean }): this;
}

declare class HTMLRewriter {
  on(selector: string, handlers: { element?(element: RewrittenElement): void | Promise<void> }): this;
  transform(response: Response): Response;
}
