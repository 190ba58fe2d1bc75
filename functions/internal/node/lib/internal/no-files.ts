// A script has no files. Drivers look for optional ones, such as ~/.pgpass, so
// the file system behaves as one that is empty and read-only.
import { coded } from "./errors";

const reads = "access lstat opendir readdir readFile readlink realpath stat open";
const writes = "appendFile chmod chown copyFile cp link mkdir mkdtemp rename rm rmdir symlink truncate unlink utimes writeFile";

function refusal(syscall: string, path: unknown): Error {
  const [code, why] = writes.split(" ").includes(syscall) ? ["EROFS", "read-only file system"] : ["ENOENT", "no such file or directory"];
  return Object.assign(coded(Error, code, `${code}: ${why} (a script has no files), ${syscall} '${path}'`), { syscall, path });
}

/** Returns a function for each operation, under its name and a suffix. */
export function operations(suffix: string, refuse: (error: Error, args: any[]) => unknown): Record<string, (...args: unknown[]) => unknown> {
  return Object.fromEntries(`${reads} ${writes}`.split(" ").map((name) => [name + suffix, (...args: unknown[]) => refuse(refusal(name, args[0]), args)]));
}

export const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4 };
