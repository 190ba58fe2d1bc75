// The module cloudflare:workers.

declare const __ledgeExport: {
  env: Record<string, unknown>;
  waitUntil(promise: Promise<unknown>): void;
  loopbacks(): Record<string, unknown>;
  classes(): Record<string, new (...args: unknown[]) => object>;
};

export const env = __ledgeExport.env;

const loopbacks = /* @__PURE__ */ __ledgeExport.loopbacks();
export { loopbacks as exports };

export function waitUntil(promise: Promise<unknown>): void {
  __ledgeExport.waitUntil(promise);
}

export const { DurableObject, RpcPromise, RpcProperty, RpcStub, RpcTarget, ServiceStub, WorkerEntrypoint } = __ledgeExport.classes();
