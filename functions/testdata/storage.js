// Cases for ctx.storage. Each runs in an object of its own, and returns what it saw.
import { AsyncLocalStorage } from "node:async_hooks";

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
async function attempt(fn) {
  try {
    return await fn();
  } catch (error) {
    return error.name;
  }
}
const fail = () => { throw new RangeError(); };

const cases = {
  async values(storage) {
    const value = { date: new Date(5), set: new Set([1n]), bytes: new Uint8Array([1, 2]) };
    await storage.put("v", value);
    value.bytes[0] = 9;
    const got = await storage.get("v");
    await storage.put({ b: null, a: 0, skipped: undefined });
    return [+got.date, got.set.has(1n), [...got.bytes], [...(await storage.get(["b", "skipped", "a"]))],
      await attempt(() => storage.put("k")), await attempt(() => storage.put({ c: 1, d() {} })), await storage.delete(["a", "a", "c"])];
  },
  async lists(storage) {
    await storage.put({ a: 1, ab: 2, b: 3, "é": 4 });
    const list = (options) => attempt(async () => [...(await storage.list(options)).keys()].join());
    return Promise.all([undefined, { startAfter: "a", end: "b" }, { start: "ab", reverse: true, limit: 2 }, { end: "" },
      { limit: 0 }, { start: "a", startAfter: "a" }].map(list));
  },
  async syncKeys(storage) {
    const { kv } = storage;
    for (let i = 100; i < 200; i++) kv.put(`k${i}`, i);
    return [kv.get("k100"), await storage.get("k101"), kv.delete("k100"), kv.delete("k100"), [...kv.list({ prefix: "k1", limit: 2 })], [...kv.list()].length];
  },
  async cursors({ sql }) {
    const written = sql.exec("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2), (3), (4) RETURNING n").toArray().length;
    const cursor = sql.exec("SELECT n FROM t");
    return [written, cursor.next(), cursor.raw().next().value, cursor.raw().map(([n]) => n * 2).toArray(), cursor.next().done, cursor.rowsRead,
      sql.exec("UPDATE t SET n = 0 WHERE n > 1").rowsWritten, sql.exec("SELECT n AS m FROM t WHERE 0").columnNames, sql.databaseSize > 0];
  },
  async bindings({ sql }) {
    const echo = (value) => Object.values(sql.exec("SELECT typeof(?1), ?1", value).one());
    const [type, blob] = echo(new Uint8Array([1, 2, 3]).subarray(1));
    return [echo(1), echo("1"), echo(true), echo(undefined), type, blob instanceof ArrayBuffer, [...new Uint8Array(blob)],
      await attempt(() => sql.exec("SELECT 1", 2)), sql.exec("SELECT 9007199254740993 AS n").one().n];
  },
  async transactions(storage) {
    storage.put("before", 1);
    const result = await storage.transaction(async (txn) => {
      await txn.put("kept", 1);
      await sleep(1);
      await attempt(() => storage.transactionSync(() => { storage.kv.put("inner", 1); fail(); }));
      await attempt(() => storage.transaction(async (inner) => { await inner.delete("kept"); fail(); }));
      return "result";
    });
    const afterRollback = await storage.transaction(async (txn) => {
      await txn.put("dropped", 1);
      await txn.setAlarm(4e12);
      txn.rollback();
      return attempt(() => txn.get("kept"));
    });
    return [result, afterRollback, [...(await storage.list()).keys()], await storage.getAlarm(), await storage.sync()];
  },
  context(storage) {
    const local = new AsyncLocalStorage();
    return local.run("kept", () => storage.transaction(async () => [local.getStore()]));
  },
  closing({ sql }) {
    sql.exec("CREATE TABLE t AS WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 100) SELECT n FROM c");
    const cursor = sql.exec("SELECT n FROM t");
    cursor.close();
    return [cursor.next().done, sql.exec("DROP TABLE t").toArray()];
  },
  async isolation(storage) {
    const outside = sleep(1).then(() => storage.get("k"));
    await attempt(() => storage.transaction(async (txn) => { await txn.put("k", "dirty"); await sleep(20); fail(); }));
    return [await outside];
  },
  async deleteAll(storage) {
    storage.sql.exec("CREATE TABLE t (n)");
    await Promise.all([storage.put("k", 1), storage.setAlarm(new Date(4e12))]);
    const within = await attempt(() => storage.transaction((txn) => txn.deleteAll()));
    await storage.deleteAll();
    await storage.put("after", 1);
    return [within, await attempt(() => storage.sql.exec("SELECT * FROM t")), [...(await storage.list())], await storage.getAlarm(),
      await attempt(() => storage.setAlarm(0)), await attempt(() => storage.setAlarm(NaN))];
  },

  // The journal of the second half is larger than a runner's memory for journals.
  async large(storage) {
    const { sql } = storage;
    sql.exec("CREATE TABLE t AS SELECT 1 AS n, zeroblob(3000) AS pad FROM generate_series(1, 3000)");
    await storage.sync();
    await attempt(() => storage.transactionSync(() => { sql.exec("UPDATE t SET n = 2"); fail(); }));
    await storage.sync();
    return [sql.exec("SELECT sum(n) AS n FROM t").one().n, sql.exec("PRAGMA integrity_check").one().integrity_check];
  },
  spin(storage) {
    storage.kv.put("k", 1);
    attempt(() => storage.sql.exec("WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c"));
  },
  loseWrites(storage) {
    storage.kv.put("k", 1);
    attempt(() => storage.sql.exec("CREATE TABLE t (n UNIQUE); INSERT OR ROLLBACK INTO t VALUES (1), (1)"));
  },
  hoard({ sql }) {
    sql.exec("SELECT " + "zeroblob(4e6) || random(), ".repeat(20) + "1");
  },
};

export class Thing {
  constructor(ctx) { this.storage = ctx.storage; }
  alarm() {}
  async fetch(request) {
    const name = new URL(request.url).pathname.slice(1);
    return Response.json(name === "keys" ? [...this.storage.kv.list()] : (await cases[name](this.storage)) ?? null);
  }
}

// If a case fails, the answer is why, and the keys that it left.
export default {
  async fetch(request, env) {
    const stub = () => env.THING.getByName(request.url);
    try {
      return await stub().fetch(request.url);
    } catch (error) {
      return new Response(`${error.message}; left ${await (await stub().fetch("http://thing/keys")).text()}`);
    }
  },
};
