// POSIX paths, with "/" as the working directory.
import { needType, unsupported, wrongType } from "./internal/errors";

interface Parts {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

function isAbsolute(path: string): boolean {
  needType("path", path, "string");
  return path.startsWith("/");
}

/** The names in a path, once "." and ".." have had their effect. */
function segments(path: string): string[] {
  const kept: string[] = [];
  for (const name of path.split("/")) {
    if (name === "" || name === ".") continue;
    if (name !== "..") kept.push(name);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (!path.startsWith("/")) kept.push(name);
  }
  return kept;
}

function normalize(path: string): string {
  const root = isAbsolute(path) ? "/" : "", rest = segments(path).join("/");
  if (root && !rest) return root;
  return root + (rest || ".") + (path.endsWith("/") ? "/" : "");
}

function join(...paths: string[]): string {
  for (const path of paths) needType("path", path, "string");
  return normalize(paths.filter(Boolean).join("/"));
}

function resolve(...paths: string[]): string {
  const from = Math.max(paths.findLastIndex(isAbsolute), 0);
  return `/${segments(`/${paths.slice(from).join("/")}`).join("/")}`;
}

function relative(from: string, to: string): string {
  const here = segments(resolve(from)), there = segments(resolve(to));
  let shared = 0;
  while (shared < here.length && here[shared] === there[shared]) shared++;
  return [...here.slice(shared).fill(".."), ...there.slice(shared)].join("/");
}

/** Where the last name of a path starts and ends. */
function lastName(path: string): [start: number, end: number] {
  needType("path", path, "string");
  let end = path.length;
  while (end > 0 && path[end - 1] === "/") end--;
  return [end === 0 ? 0 : path.lastIndexOf("/", end - 1) + 1, end];
}

function dirname(path: string): string {
  const [start] = lastName(path);
  if (start <= 1) return isAbsolute(path) ? "/" : ".";
  return start === 2 && isAbsolute(path) ? "//" : path.slice(0, start - 1);
}

function basename(path: string, suffix = ""): string {
  needType("suffix", suffix, "string");
  const [start, end] = lastName(path), name = path.slice(start, end);
  if (suffix === path) return "";
  return suffix && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

function extname(path: string): string {
  const name = basename(path), dot = name.lastIndexOf(".");
  return dot <= 0 || name === ".." ? "" : name.slice(dot);
}

function parse(path: string): Parts {
  const root = isAbsolute(path) ? "/" : "", [start] = lastName(path), base = basename(path), ext = extname(path);
  return { root, dir: start > 1 ? path.slice(0, start - 1) : root, base, ext, name: base.slice(0, base.length - ext.length) };
}

function format(parts: Partial<Parts>): string {
  if (typeof parts !== "object" || parts === null) throw wrongType("pathObject", "of type object", parts);
  const dir = parts.dir || parts.root, ext = parts.ext || "";
  const base = parts.base || `${parts.name || ""}${ext && !ext.startsWith(".") ? "." : ""}${ext}`;
  if (!dir) return base;
  return dir === parts.root ? dir + base : `${dir}/${base}`;
}

const path = {
  sep: "/",
  delimiter: ":",
  resolve, normalize, isAbsolute, join, relative, dirname, basename, extname, parse, format,
  toNamespacedPath: (path: string) => path,
  ...unsupported("path", "matchesGlob"),
  win32: { sep: "\\", delimiter: ";", ...unsupported("path/win32", "resolve normalize isAbsolute join relative dirname basename extname parse format") },
};

export const posix = Object.assign(path, { posix: path });
export default posix;
