import { unsupported } from "./internal/errors";
import { load } from "./internal/native";

/** TLS ends in the server, so a context only keeps its options for a handshake. */
class SecureContext {
  readonly options: object;

  constructor({ ca, cert, key, pfx, passphrase, crl }: Record<string, unknown> = {}) {
    this.options = { ca, cert, key, pfx, passphrase, crl };
  }
}

export default {
  get TLSSocket() {
    return load("internal/secure-socket").TLSSocket;
  },
  connect: (...args: unknown[]) => load("internal/secure-socket").connect(...args),
  SecureContext,
  createSecureContext: (options?: Record<string, unknown>) => new SecureContext(options),
  DEFAULT_MIN_VERSION: "TLSv1.2",
  DEFAULT_MAX_VERSION: "TLSv1.3",
  ...unsupported("tls", "Server checkServerIdentity createServer getCACertificates getCiphers"),
};
