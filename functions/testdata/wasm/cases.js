import { all, attempt, bytes, checking } from "../cases.js";
import linked from "./linked.wasm";
import plain from "./plain.wasm?module";

const { Global, Instance, Memory, Module, Table } = WebAssembly;
const T = "TypeError", R = "RangeError", L = "LinkError", C = "CompileError";
const empty = bytes(0, 97, 115, 109, 1, 0, 0, 0);

const fresh = () => new Instance(plain).exports;
function link(changes = {}, pair = (x) => [1n, x]) {
  const env = {
    memory: new Memory({ initial: 1, maximum: 3 }), table: new Table({ element: "anyfunc", initial: 6 }),
    base: 200, count: new Global({ value: "i64", mutable: true }, 5n), first() {}, call: (n) => n + 1, ...changes,
  };
  return { env, ...new Instance(linked, { env, other: { pair } }).exports };
}
const caught = (fn) => { try { fn(); } catch (e) { return e; } };

export default checking({
  "nothing compiles from bytes": [async () => [
    await all(() => new Module(empty), () => WebAssembly.compile(empty), () => WebAssembly.instantiate(empty), () => WebAssembly.instantiate({})),
    WebAssembly.validate(empty), WebAssembly.validate(empty.subarray(1)),
  ], [[C, C, C, T], true, false]],
  "errors are classes": [() => {
    const e = new WebAssembly.RuntimeError("no"), trap = caught(() => link().peek(1 << 16));
    return [String(e), e instanceof Error, trap instanceof WebAssembly.RuntimeError, trap.message];
  }, ["RuntimeError: no", true, true, "out of bounds memory access"]],
  "a module lists only what its author wrote": [() => [
    Module.imports(linked).at(-1), Module.exports(plain).filter((e) => e.kind !== "function").map((e) => e.name), Module.customSections(plain, "x"),
  ], [{ module: "other", name: "pair", kind: "function" }, ["memory", "table", "pi", "count"], []]],
  "exports are frozen and keep their identity": [() => {
    const { env, memory, table, double, twice } = link();
    return [Object.isFrozen(fresh()), memory === env.memory, table === env.table, double === twice, double.length];
  }, [true, true, true, true, 1]],
  "every instruction survives metering": [() => [fresh().mixed(0), fresh().mixed(1), fresh().sum(1e6)], [6, 3, 1784293664]],
  "numbers convert": [() => {
    const { negate, vector } = fresh();
    return all(...[2 ** 32 + 5, -1.9, NaN, Infinity, "7", 1n].map((n) => () => negate(n)), vector);
  }, [-5, 1, 0, 0, -7, T, T]],
  "several results": [() => all(() => link().pair(0.5).map(String), () => link({}, () => [1n]).pair(0)), [["1", "0.5"], T]],
  "imports are checked": [() => all(
    () => new Instance(linked), () => link({ memory: {} }), () => link({ memory: new Memory({ initial: 1 }) }), () => link({ count: 1n }),
    () => link({ base: 1n }), () => link({ table: new Table({ element: "anyfunc", initial: 1 }) }), () => link({ call: fresh().spin }),
    () => link({ base: 1 << 16 }), () => caught(() => link({ memory: new Memory({ initial: 0, maximum: 1 }) })).message.includes('"env" "memory"'),
  ), [T, L, L, L, L, L, L, "RuntimeError", true]],
  "exceptions pass through": [() => {
    const thrown = {}, fail = () => { throw thrown; }, { relay } = link({ call: (n) => n || fail() });
    return [caught(() => relay(0)) === thrown, relay(2), caught(() => link({ first: fail })) === thrown];
  }, [true, 2, true]],
  "calls nest": [() => {
    const { relay } = link({ call: (n) => (n ? relay(n - 1) + n : 0) });
    return all(() => relay(100), () => relay(-1), () => relay(3));
  }, [5050, R, 6]],
  "instances share a memory": [() => {
    const a = link(), b = link({ memory: a.memory, base: 7, call: a.double }), before = a.memory.buffer;
    const same = before === a.memory.buffer, grown = b.grow(1);
    new Uint8Array(a.memory.buffer)[70000] = 9;
    return [same, grown, before.byteLength, a.peek(7), b.peek(201), a.peek(70000), b.grow(2), b.relay(4), b.call === a.double];
  }, [true, 1, 0, 104, 105, 9, -1, 8, true]],
  "memory has a limit": [() => all(
    () => fresh().grow(1792), () => fresh().memory.grow(1792), () => new Memory({ initial: 1793 }), () => new Memory({ initial: 2, maximum: 1 }),
    () => new Memory({}), () => new Memory({ initial: 0, maximum: 65536 }).grow(1), () => new Memory({ initial: 1, maximum: 1, shared: true }),
  ), [-1, R, R, R, T, 0, T]],
  "globals": [async () => {
    const { env, bump } = link({ base: new Global({ value: "i32" }, 64) }), { pi, count } = fresh(), other = link({ count });
    bump(), env.count.value += 10n, bump(), other.bump();
    return [String(env.count.value), pi * 2, String(count.value), await attempt(() => { pi.value = 1; }),
      ...["i32", "f32", "f64"].map((value) => new Global({ value }, -65.5).value), String(new Global({ value: "i64" }, -(2n ** 63n)).value)];
  }, ["17", 6.5, "8", T, -65, -65.5, -65.5, "-9223372036854775808"]],
  "tables hold functions": [async () => {
    const { table, indirect } = link(), { negate, reference } = fresh();
    table.set(3, negate), table.set(4, table.get(0)), table.set(5, reference());
    return [table.get(0)(4), table.get(1)(4), table.get(2)(2)[1], table.get(3) === negate, table.get(0) === table.get(0), [3, 4, 5].map((i) => indirect(i, 6)),
      table.grow(2), table.length, table.get(7), await all(() => table.get(8), () => table.set(0, () => {}), () => indirect(2, 0), () => fresh().table.grow(5))];
  }, [8, 5, 2, true, true, [-6, 12, -6], 6, 8, null, [R, T, "RuntimeError", R]]],
  "externrefs that are held stay": [() => {
    const { keep, kept, echo } = fresh(), a = {}, b = [], table = new Table({ element: "externref", initial: 2 }, a);
    const global = new Global({ value: "externref", mutable: true }, b);
    keep(a, b), table.grow(1);
    for (let i = 0; i < 100; i++) echo(i);
    return [kept()[0] === a, kept()[1] === b, table.get(1) === a, table.get(2) === undefined, global.value === b, echo(null), echo(undefined) === undefined];
  }, [true, true, true, true, true, null, true]],
  "what is dropped is freed, and what is linked is not": [() => {
    const { table, indirect } = link({ table: new Table({ element: "anyfunc", initial: 4 }) }), { echo } = fresh();
    link({ table, call: (n) => n * 7 }), table.set(3, fresh().negate);
    for (let i = 0; i < 24; i++) {
      const big = new Memory({ initial: 128 }), cycle = link({ call: () => [big, cycle].length });
      echo(new ArrayBuffer(8 << 20));
    }
    return [indirect(1, 2), indirect(3, 2)];
  }, [14, -2]],
});
