import path from "node:path";
import posix from "node:path/posix";

const samples = ["", ".", "..", "/", "//", "//a", "a", "a/", "./", "a/..", "a/../", "/../a", "../../a", "/a//b/../c/", "a//b", ".env", "a.", "..a", "/a/b.tar.gz/", "/.a.b"];

export const paths = [
  ...["normalize", "dirname", "basename", "extname", "isAbsolute"].map((method) => () => samples.map((p) => path[method](p))),
  () => samples.map((p) => Object.values(path.parse(p)).join("|")),
  () => samples.map((p) => [path.join(p, "", "x"), path.join("x", p), path.resolve("/r", p), path.relative("/a/x", path.resolve("/", p))].join("|")),
  () => [["a.js", ".js"], [".js", ".js"], ["/x/.js", ".js"], ["a.js/", "s"]].map((args) => path.basename(...args)),
  () => [{ root: "/", base: "a" }, { dir: "d", name: "n", ext: "x" }, { root: "/", dir: "/d", base: "b", ext: ".x" }, {}].map(path.format),
  () => [path.join(), path.sep, path.posix === posix, posix === path],
  () => path.join("a", 1),
  () => path.basename(),
];
