import { promises } from "./fs/promises";
import { needType, unsupported } from "./internal/errors";
import { constants, operations } from "./internal/no-files";

export default {
  constants,
  promises,
  existsSync: () => false,
  ...operations("Sync", (error, [, options]) => {
    if (options?.throwIfNoEntry !== false) throw error;
  }),
  ...operations("", (error, args) => {
    needType("cb", args.at(-1), "function");
    queueMicrotask(() => args.at(-1)(error));
  }),
  ...unsupported("fs", "ReadStream WriteStream close closeSync createReadStream createWriteStream read readSync watch watchFile write writeSync"),
};
