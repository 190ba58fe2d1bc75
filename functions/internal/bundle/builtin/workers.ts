// The module cloudflare:workers.

declare const __ledgeExport: {
  env: Record<string, unknown>;
  waitUntil(promise: Promise<unknown>): void;
};

export const env = __ledgeExport.env;

export function waitUntil(promise: Promise<unknown>): void {
  __ledgeExport.waitUntil(promise);
}

export class WorkerEntrypoint<Env = unknown> {
  constructor(
    protected ctx: unknown,
    protected env: Env,
  ) {}
}
