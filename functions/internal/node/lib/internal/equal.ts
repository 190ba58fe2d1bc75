import { compare } from "./native";
import { enumerableKeys, isError, types } from "./types";

/** "loose" compares with ==. "partial" is strict, but lets the first value have more than the second. */
export type Mode = "strict" | "loose" | "partial";

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;
const tagOf = (value: unknown) => Object.prototype.toString.call(value);

export function deepEqual(actual: unknown, expected: unknown, mode: Mode): boolean {
  return new Comparison(mode).equal(actual, expected);
}

class Comparison {
  /** The pairs being compared further up. Meeting one again is a cycle, which is equal if all else is. */
  readonly #open = new Map<object, Set<object>>();

  constructor(readonly mode: Mode) {}

  equal(a: any, b: any): boolean {
    if (Object.is(a, b)) return true;
    if (!isObject(a) || !isObject(b)) return this.mode === "loose" && !isObject(a) && !isObject(b) && a == b;
    if (this.mode === "strict" && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    if (tagOf(a) !== tagOf(b) || Array.isArray(a) !== Array.isArray(b)) return false;

    const partners = this.#open.get(a) ?? new Set();
    if (partners.has(b)) return true;
    this.#open.set(a, partners.add(b));
    const equal = this.#insides(a, b) && this.#properties(a, b);
    partners.delete(b);
    if (partners.size === 0) this.#open.delete(a);
    return equal;
  }

  #sizes(a: number, b: number): boolean {
    return this.mode === "partial" ? a >= b : a === b;
  }

  /** Compares what a built-in object holds apart from its properties. */
  #insides(a: any, b: any): boolean {
    if (Array.isArray(a)) return this.mode === "partial" ? this.#subsequence(a, b) : a.length === b.length;
    if (Object.getPrototypeOf(a) === Object.prototype) return true;
    if (ArrayBuffer.isView(a) && this.mode === "loose" && (a instanceof Float32Array || a instanceof Float64Array)) {
      return a.length === b.length && a.every((number, i) => number === b[i]);
    }
    if (ArrayBuffer.isView(a) || types.isArrayBuffer(a)) return compare(a, b) === 0;
    if (types.isDate(a)) return types.isDate(b) && Object.is(a.getTime(), b.getTime());
    if (types.isRegExp(a)) return types.isRegExp(b) && a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
    if (types.isSet(a)) return types.isSet(b) && this.#entries(a, b);
    if (types.isMap(a)) return types.isMap(b) && this.#entries(a, b);
    if (types.isBoxedPrimitive(a)) return Object.is(a.valueOf(), b.valueOf());
    if (a instanceof URL) return a.href === b.href;
    if (isError(a)) {
      const asked = (key: string) => this.mode !== "partial" || (b[key] !== undefined && b[key] !== "");
      return ["name", "message", "cause", "errors"].filter(asked).every((key) => this.equal((a as any)[key], b[key]));
    }
    return !types.isWeakMap(a) && !types.isWeakSet(a); // which cannot be looked into
  }

  #properties(a: any, b: any): boolean {
    // The elements are compared already, and listing a million of them as keys would be slow.
    if (ArrayBuffer.isView(a) || (this.mode === "partial" && Array.isArray(a))) return true;
    const keysOf = this.mode === "loose" ? Object.keys : enumerableKeys, keys: PropertyKey[] = keysOf(b);
    return (
      this.#sizes(keysOf(a).length, keys.length) &&
      keys.every((key) => Object.prototype.propertyIsEnumerable.call(a, key) && this.equal(a[key], b[key]))
    );
  }

  #subsequence(all: unknown[], wanted: unknown[]): boolean {
    let found = 0;
    for (let i = 0; i < all.length && found < wanted.length; i++) {
      if (this.equal(all[i], wanted[found])) found++;
    }
    return found === wanted.length;
  }

  /** Pairs off the entries of two maps or sets: by key where that serves, and the rest by search. */
  #entries(a: Map<unknown, unknown> | Set<unknown>, b: typeof a): boolean {
    if (!this.#sizes(a.size, b.size)) return false;
    const spare = new Map(a.entries()), unpaired: [unknown, unknown][] = [];
    for (const [key, value] of b.entries()) {
      if (spare.has(key) && this.equal(spare.get(key), value)) spare.delete(key);
      else if (isObject(key) || this.mode === "loose") unpaired.push([key, value]);
      else return false;
    }
    return unpaired.every(([key, value]) => {
      for (const [otherKey, otherValue] of spare) {
        if (this.equal(otherKey, key) && (a instanceof Set || this.equal(otherValue, value))) return spare.delete(otherKey);
      }
      return false;
    });
  }
}
