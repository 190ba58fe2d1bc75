// The smaller modules that database drivers import.
import { AsyncLocalStorage } from "node:async_hooks";
import { Buffer } from "node:buffer";
import diagnostics from "node:diagnostics_channel";
import dns from "node:dns";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import { StringDecoder } from "node:string_decoder";
import { promisify } from "node:util";

const traced = (run) => async () => {
  const log = [], tracing = diagnostics.tracingChannel("test");
  const subscribers = Object.fromEntries(["start", "end", "asyncStart", "asyncEnd", "error"].map((name) => [name, ({ result }) => log.push([name, result])]));
  tracing.subscribe(subscribers);
  await run(tracing);
  return [log, tracing.unsubscribe(subscribers), tracing.hasSubscribers];
};

export const drivers = [
  ...["utf8", "utf16le", "base64", "hex", "latin1"].map((encoding) => () => {
    const decoder = new StringDecoder(encoding), bytes = Buffer.from("aé€😀😀", encoding === "utf16le" ? encoding : "utf8");
    return [...bytes.subarray(0, -2)].map((byte) => decoder.write(Buffer.of(byte))).concat(decoder.end()).join("").toWellFormed();
  }),
  () => new StringDecoder("nothing"),
  () => ["1.2.3.4", "01.2.3.4", "256.1.1.1", "1.2.3", "::", "::ffff:1.2.3.4", "fe80::1%eth0", "1::2::3", "[::1]", "host", ""].map(net.isIP),
  () => net.connect(65536),
  () => { const s = new net.Socket(); return [s.pending, s.connecting, s.readyState, s.setNoDelay() === s]; },
  () => promisify(dns.lookup)("::1"),
  () => [fs.existsSync("/no/such/file"), fs.statSync("/no/such/file", { throwIfNoEntry: false }), os.EOL, typeof os.homedir()],
  () => fs.readFileSync("/no/such/file"),
  () => promisify(fs.stat)("/no/such/file"),
  () => fs.promises.readFile("/no/such/file"),
  traced((tracing) => tracing.traceSync(() => 1)),
  traced((tracing) => tracing.tracePromise(async () => 1)),
  traced((tracing) => tracing.tracePromise(() => Promise.reject(new Error())).catch(() => {})),
  traced((tracing) => new Promise((resolve) => tracing.traceCallback((done) => setTimeout(done, 0, null, 1), 0, {}, null, resolve))),
  () => { const storage = new AsyncLocalStorage(), channel = diagnostics.channel("stores"); channel.bindStore(storage, (n) => n + 1); return channel.runStores(1, () => storage.getStore()); },
];
