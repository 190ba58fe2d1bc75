import assert from "node:assert";
import strict from "node:assert/strict";
import { Buffer } from "node:buffer";
import { isDeepStrictEqual } from "node:util";

const holds = (check, ...args) => { try { check(...args); return true; } catch (error) { return error.code !== "ERR_ASSERTION" && error.name; } };
const failure = (check, ...args) => { try { check(...args); } catch (e) { return [e.name, e.message, e.operator, e.generatedMessage, e instanceof assert.AssertionError]; } };
const ring = (value) => { const node = { value }; node.next = node; return node; };
const thrower = () => { throw Object.assign(new TypeError("bad thing"), { code: "E" }); };
const symbol = Symbol();

const pairs = [
  [1, "1"], [NaN, NaN], [0, -0], [null, undefined], [{}, null], [{ a: 1 }, { a: "1" }], [{ a: undefined }, { b: undefined }], [{ a: 1, b: 2 }, { b: 2, a: 1 }],
  [[1, , 2], [1, undefined, 2]], [[], {}], [[1], [1, 2]], [Object.create(null), {}], [new (class A {})(), {}], [{ [symbol]: 1 }, { [symbol]: 2 }],
  [new Date(0), new Date(0)], [new Date(0), new Date(1)], [/a/g, /a/i], [new Error("a"), new Error("a")], [new Error("a"), new Error("b")], [Object(1), Object(2)],
  [new Set([1, {}]), new Set([{}, 1])], [new Set([{ a: 1 }, { a: 1 }]), new Set([{ a: 1 }, { a: 2 }])], [new Set([1]), new Set(["1"])],
  [new Map([[{}, 1], [{}, 2]]), new Map([[{}, 2], [{}, 1]])], [new Map([["a", [1]]]), new Map([["a", [2]]])],
  [Buffer.of(1), Uint8Array.of(1)], [Uint8Array.of(1), Uint8Array.of(2)], [Uint8Array.of(1), Int8Array.of(1)], [new ArrayBuffer(1), new ArrayBuffer(1)],
  [ring(1), ring(1)], [ring(1), ring(2)], [new URL("http://a/"), new URL("http://b/")], [() => {}, () => {}],
];

export const equality = [
  ...[assert.equal, assert.strictEqual, assert.deepEqual, assert.deepStrictEqual, strict.notDeepEqual].map((check) => () => pairs.map((pair) => +holds(check, ...pair)).join("")),
  () => pairs.map((pair) => +isDeepStrictEqual(...pair)).join(""),
  () => [[{ a: 1, b: 2 }, { a: 1 }], [{ a: 1 }, { a: 1, b: 2 }], [[1, 2, 3], [1, 3]], [new Set([1, 2]), new Set([2])]].map((pair) => holds(assert.partialDeepStrictEqual, ...pair)),
];

export const assertions = [
  () => [holds(assert, 1), holds(assert.ok, 0), holds(strict, ""), holds(assert, 0, new RangeError()), holds(assert.equal, 1), assert.strict === strict, assert.ok === assert],
  () => [undefined, TypeError, RangeError, /bad/, /good/, { code: "E", message: /thing/ }, { code: "F" }, { none: undefined }, (e) => e.code === "E", () => 1, new TypeError("bad thing")]
    .map((expected) => holds(assert.throws, thrower, expected)),
  () => [[() => {}], [thrower], [thrower, TypeError], [thrower, RangeError]].map((args) => holds(assert.doesNotThrow, ...args)),
  () => [holds(assert.match, "a", /a/), holds(assert.match, 1, /1/), holds(assert.doesNotMatch, "a", /a/), holds(assert.ifError, null), holds(assert.ifError, 0)],
  () => assert.rejects(async () => thrower(), TypeError),
  () => assert.rejects(Promise.resolve()),
  () => assert.rejects(thrower),
  () => assert.rejects(() => 1),
  () => assert.doesNotReject(Promise.reject(new Error())),
  ...[
    [assert.strictEqual, 1, 2], [assert.strictEqual, "a long text", "another"], [assert.equal, 1, 2], [assert.notStrictEqual, 1, 1], [assert.ok, false, "mine"], [assert.fail],
    [assert.deepStrictEqual, { a: 1, b: 2 }, { a: 1, b: 3 }], [assert.deepEqual, [1], [2]], [assert.throws, () => {}, TypeError], [assert.match, "a", /b/],
  ].map((args) => () => failure(...args)),
];
