import { all, checking } from "./cases.js";

const T = "TypeError", NAMES = ["protocol", "username", "password", "hostname", "port", "pathname", "search", "hash"];

const parts = (...args) => { const p = new URLPattern(...args); return NAMES.map((name) => p[name]).join(" "); };
const path = (pathname, input) => {
  const groups = new URLPattern({ pathname }).exec({ pathname: input })?.pathname.groups;
  return groups ? Object.entries(groups).map(([name, value]) => `${name}=${value}`).sort().join(" ") : null;
};

const cases = {
  "groups and modifiers": [() => [
    path("/u/:id", "/u/7"), path("/u/:id", "/u/7/"), path("/u/:id?", "/u"), path("/u/:rest+", "/u/a/b"), path("/u/:rest*", "/u"), path("/*.:ext", "/a/b.c"),
    path("/u{/}?", "/u/"), path("/{:a-}?x", "/1-x"), path("/(\\d+)/:n(a|b)", "/12/b"), path("/:p((?!api).*)", "/api"), path("/a\\:b", "/a:b"), path("/café", "/caf%C3%A9"),
  ], ["id=7", null, "id=undefined", "rest=a/b", "rest=undefined", "0=a/b ext=c", "", "a=1", "0=12 n=b", null, "", ""]],
  "a string is split into components": [() => [
    parts("https://*.Example.com:443/a/:b"), parts("http{s}?://u\\:p@h:8080?q=:v#f"), parts("https://h/:a?#f"), parts("http://[\\:\\:1]:81"),
    parts("data\\:text/*"), parts("../c/:d", "https://h/a/b/?q"), parts("#f", "https://h/a+b?q"), parts({ search: "?a", protocol: "ws:" }), parts(),
  ], [
    "https * * *.example.com  /a/:b * *", "http{s}? u p h 8080 / q=:v f", "https * * h  /:a?  f", "http * * [\\:\\:1] 81 * * *",
    "data * *   text/* * *", "https * * h  /a/c/:d * *", "https * * h  /a\\+b q f", "ws * * * * * a *", "* * * * * * * *",
  ]],
  "patterns are normalized": [() => ["/(.*)", "/{a}", "{/:a}?", "{:a}b", "/{:a\\b}", "/a{/}*"].map((pathname) => new URLPattern({ pathname }).pathname),
    ["/*", "/a", "/:a?", "{:a}b", "/{:a\\b}", "/a{/}*"]],
  "exec": [() => {
    const p = new URLPattern({ hostname: ":sub.h.test" }), m = p.exec("/p?q#f", "https://A.h.test:443");
    return [m.inputs, m.hostname.groups, m.port.input, m.search.groups, p.test("https://a.b.h.test"), p.test(new URL("http://a.h.test").href), p.exec("no URL"),
      p.test({ pathname: "x", baseURL: "http://a.h.test" }), p.test({ hostname: "a.h.test", port: "x" })];
  }, [["/p?q#f", "https://A.h.test:443"], { sub: "a" }, "", { 0: "q" }, false, true, null, true, false]],
  "options": [() => [
    new URLPattern({ pathname: "/a" }).test("http://h/A"), new URLPattern({ pathname: "/a" }, { ignoreCase: true }).test("http://h/A"),
    new URLPattern("/a", "http://h", { ignoreCase: true }).test("http://h/A"), new URLPattern({ hash: ":a*" }).hasRegExpGroups, new URLPattern({ hash: "(a)" }).hasRegExpGroups,
  ], [false, true, true, false, true]],
  "bad patterns": [() => all(
    ...["/:", "/:a/:a", "/(", "/()", "/((a))", "/(é)", "/(*)", "/{a", "/a}", "/a?", "/\\"].map((pathname) => () => new URLPattern({ pathname })),
    () => new URLPattern("/a"), () => new URLPattern("/a", "no URL"), () => new URLPattern({}, "http://h"), () => new URLPattern({ hostname: "a b" }), () => new URLPattern({ port: "65536" }),
  ), Array(16).fill(T)],
  "limits": [() => all(() => new URLPattern({ hash: "a".repeat(16_385) }), () => new URLPattern({ hash: "([\\d--1])" })), [T, T]],
};

export default checking(cases);
