import { Buffer } from "node:buffer";
import util, { format, inspect, promisify } from "node:util";
import types from "node:util/types";

class Point { x = 1; }
class Named { toString() { return "named"; } }
const cycle = { list: [] };
cycle.list.push(cycle);
const count = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));
const stackless = (error) => Object.assign(error, { stack: "" });

const values = [
  [undefined, null, -0, 1n, Symbol("s"), true], "it's", `"it's"`, "a\n\0\\", "line\n".repeat(20), {}, [], [, 1, , , 2, , ],
  { a: { b: { c: { d: 1 } } }, e: [[[[1]]]] }, { "a-b": 1, 2: 2, $: 3, [Symbol("s")]: 4, get g() {}, set s(_) {} }, cycle,
  new Point(), Object.create(null), Object.assign(Object.create(null), { a: 1 }), Object.assign([1], { a: 2 }), new (class List extends Array {})(2),
  [function f() {}, async function g() {}, function* h() {}, () => {}], [Point, class B extends Point {}], Object.assign(function f() {}, { a: 1 }),
  new Map([["a", { b: 1 }]]), new Set([1, "a"]), [new Map(), new Set(), new WeakSet()], [new Date(0), new Date(NaN), /a/gi],
  [Object(1), Object("ab"), Object(false), Object(1n)], new Uint8Array(2), new Float64Array(), Buffer.from("ab"), Buffer.alloc(52), new ArrayBuffer(2),
  [Promise.resolve(1), new Promise(() => {})], stackless(new TypeError("bad")), Object.assign(stackless(new Error("a", { cause: 1 })), { code: "E" }),
  count(7), count(120), count(30, (i) => `item ${i * 37}`), count(8, (i) => ({ i })), count(5, () => "x".repeat(20)),
  { [inspect.custom]: (depth) => `depth ${depth}` }, [{ [inspect.custom]: () => ({ a: 1 }) }], (function () { return arguments; })(1),
];

export const inspection = [
  ...values.map((value) => () => inspect(value)),
  () => count(12, (i) => inspect({ key: "x".repeat(55 + i), b: 1 }).includes("\n")),
  () => count(12, (i) => inspect({ outer: new Set(["x".repeat(55 + i)]) }).split("\n").length),
  ...[{ depth: 0 }, { depth: null }, { compact: false }, { colors: true }, { sorted: true }, { breakLength: Infinity }, { maxArrayLength: 1, maxStringLength: 1 }].map((options) => () =>
    inspect({ z: [1, "ab", null], a: { b: { c: { d: new Map() } } } }, options)),
];

export const formatting = [
  ...["%s", "%d", "%i", "%f", "%O"].map((verb) => () => ["1.5x", -0, 2n, null, Symbol("s"), { a: { b: {} } }, [1], new Named(), new Point()].map((value) => format(verb, value))),
  () => [[], ["%%"], ["%% %s", 1], ["%s %s", 1], ["%x", 1], [1, "%s", {}], ["%c.", "css"], ["%j %j", cycle, undefined], ["%o", { a: 1 }], ["%s", "%s", 1]].map((args) => format(...args)),
  () => util.stripVTControlCharacters("\x1b[1;31ma\x1b[0m"),
];

const samples = [
  null, 1, {}, [], new Date(), /a/, new Error(), Object.create(Error.prototype), new Map(), Object.create(Map.prototype), new Set(), new WeakMap(), Promise.resolve(), new Proxy({}, {}),
  async () => {}, function* () {}, (function* () {})(), new Map().keys(), Object(1), Object(Symbol()), new ArrayBuffer(0), new DataView(new ArrayBuffer(0)), Buffer.of(), new Float32Array(),
];

export const utilities = [
  () => samples.map((value) => Object.keys(types).filter((test) => types[test](value)).sort().join(" ")),
  () => promisify(function (a, done) { done(null, this.b + a); }).call({ b: 1 }, 2),
  () => promisify(Object.assign(() => {}, { [promisify.custom]: async () => "custom" }))(),
  () => promisify(1),
  () => promisify(util.callbackify(async (a) => a + 1))(1),
  () => promisify(util.callbackify(() => Promise.reject(null)))(),
  () => [util.toUSVString("a\ud800"), util.TextEncoder === TextEncoder, util.debuglog("nothing").enabled, util.types === types],
];
