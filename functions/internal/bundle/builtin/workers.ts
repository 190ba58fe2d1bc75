// The module cloudflare:workers.

declare const __ledgeExport: {
  env: Record<string, unknown>;
  waitUntil(promise: Promise<unknown>): void;
  classes(): Record<string, new (...args: unknown[]) => object>;
};

export const env = __ledgeExport.env;

export function waitUntil(promise: Promise<unknown>): void {
  __ledgeExport.waitUntil(promise);
}

export const { DurableObject, RpcPromise, RpcProperty, RpcStub, RpcTarget, WorkerEntrypoint } = __ledgeExport.classes();
