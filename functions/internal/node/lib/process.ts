import type { Emitter } from "./internal/emitter";
import { coded, needType, unsupported } from "./internal/errors";
import { builtinModule, decode, load, variables } from "./internal/native";

const nodeVersion = "22.0.0";

const env = new Proxy(Object.fromEntries(variables()), {
  set: (target, name, value) => Reflect.set(target, name, `${value}`),
});

function nextTick(callback: (...args: unknown[]) => void, ...args: unknown[]): void {
  needType("callback", callback, "function");
  queueMicrotask(() => callback(...args));
}

// The clock is as coarse as every other that a script has.
const nanoseconds = () => BigInt(Date.now()) * 1_000_000n;
const started = Date.now();

function hrtime([seconds, nanos] = [0, 0]): [number, number] {
  const elapsed = nanoseconds() - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
  return [Number(elapsed / 1_000_000_000n), Number(elapsed % 1_000_000_000n)];
}

/** Each write is a line of the log. */
function output(fd: number, level: "log" | "error") {
  return {
    fd,
    isTTY: false,
    write(chunk: string | Uint8Array, ...rest: unknown[]): boolean {
      const text = typeof chunk === "string" ? chunk : decode(chunk, "utf8"), done = rest.at(-1);
      console[level](text.endsWith("\n") ? text.slice(0, -1) : text);
      if (typeof done === "function") queueMicrotask(() => done());
      return true;
    },
  };
}

const process: Record<string | symbol, unknown> = {
  env,
  nextTick,
  getBuiltinModule: builtinModule,
  title: "workerd",
  platform: "linux",
  arch: "x64",
  version: `v${nodeVersion}`,
  versions: { node: nodeVersion },
  release: { name: "node" },
  features: {},
  argv: ["workerd"],
  argv0: "workerd",
  execArgv: [],
  pid: 1,
  ppid: 0,
  stdout: output(1, "log"),
  stderr: output(2, "error"),
  cwd: () => "/",
  hrtime: Object.assign(hrtime, { bigint: nanoseconds }),
  uptime: () => (Date.now() - started) / 1000,
  emitWarning(warning: string | Error, options?: string | { type?: string }): void {
    const type = (typeof options === "string" ? options : options?.type) ?? "Warning";
    console.warn(warning instanceof Error ? String(warning) : `${type}: ${warning}`);
  },
  exit(code = 0): never {
    throw coded(Error, "ERR_PROCESS_EXIT", `process.exit(${code}) was called`);
  },
  ...unsupported("process", "abort binding chdir cpuUsage dlopen kill loadEnvFile memoryUsage resourceUsage umask"),
  [Symbol.toStringTag]: "process",
};

// Most scripts want only env, so the emitter is not compiled until it is used.
const emitterMethods = "on once off emit addListener prependListener prependOnceListener removeListener removeAllListeners " +
  "listeners rawListeners listenerCount eventNames getMaxListeners setMaxListeners";
for (const name of emitterMethods.split(" ")) {
  process[name] = (...args: unknown[]) => load("internal/emitter").EventEmitter.prototype[name as keyof Emitter].apply(process, args);
}

export default process;
