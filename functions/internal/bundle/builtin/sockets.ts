// The module cloudflare:sockets.

declare const __ledgeExport: {
  connect(address: string | { hostname: string; port: number }, options?: { secureTransport?: string; allowHalfOpen?: boolean }): unknown;
};

export const connect = __ledgeExport.connect;
