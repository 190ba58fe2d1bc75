import { promises } from "./dns/promises";
import { needType } from "./internal/errors";

/** Gives fn a callback last. spread makes the callback's arguments of a result. */
function calling(fn: (...args: any[]) => Promise<any>, spread = (result: any) => [result]) {
  const call = (...args: any[]): void => {
    const callback = args.pop();
    needType("callback", callback, "function");
    fn(...args).then((result) => queueMicrotask(() => callback(null, ...spread(result))), (error) => queueMicrotask(() => callback(error)));
  };
  return Object.assign(call, { [Symbol.for("nodejs.util.promisify.custom")]: fn });
}

export default {
  ...promises,
  promises,
  lookup: calling(promises.lookup, (found) => (Array.isArray(found) ? [found] : [found.address, found.family])),
  resolve: calling(promises.resolve),
  resolve4: calling(promises.resolve4),
  resolve6: calling(promises.resolve6),
};
