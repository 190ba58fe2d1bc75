// Cases for gates_test.go. GET /NAME runs one on an object of its own, and answers with its result as JSON.

const sleep = (ms) => scheduler.wait(ms);
const failure = (promise) => promise.then(() => "no error", (e) => [String(e), ...Object.keys(e)].join(" "));
async function attempt(fn) {
  return failure((async () => fn())());
}

// A Thing calls the method that a request's path names.
export class Thing {
  log = [];

  constructor(ctx, env) {
    Object.assign(this, { ctx, env, storage: ctx.storage });
    if (ctx.id.name === "stillborn") throw new RangeError("no");
    if (ctx.id.name === "loading") {
      ctx.blockConcurrencyWhile(async () => {
        await sleep(20);
        this.log.push("loaded");
      });
    }
  }

  async fetch(request) {
    const [, method, argument] = new URL(request.url).pathname.split("/");
    return Response.json((await this[method](argument, request)) ?? null);
  }

  note(text) {
    this.log.push(text);
    return this.log;
  }

  async section() {
    const outside = Promise.all([sleep(0).then(() => this.note("timer")), this.ask("other").then(() => this.note("reply"))]);
    const value = await this.ctx.blockConcurrencyWhile(async () => {
      await this.ask("other");
      const outer = sleep(0).then(() => this.note("outer"));
      await this.ctx.blockConcurrencyWhile(() => sleep(20).then(() => this.note("inner")));
      await outer;
      return "value";
    });
    this.note(value);
    await outside;
  }

  ask(name, path = "note/hello") {
    return call(this.env.THING.getByName(name), path);
  }

  async increment() {
    const n = ((await this.storage.get("n")) ?? 0) + 1;
    this.storage.put("n", n);
    return n;
  }

  async count() {
    return [(await this.storage.get("n")) ?? 0, this.log];
  }

  failSection() {
    return this.ctx.blockConcurrencyWhile(() => Promise.reject(new SyntaxError("bad state")));
  }

  // What it writes and sends in its last turn must both be lost.
  doom(how) {
    this.storage.put("n", 99);
    this.ask("witness", "note/" + how);
    if (how === "spin") for (;;);
    try {
      this.ctx.abort("enough");
    } catch {
      return "survived";
    }
  }

  tell() {
    this.storage.put("n", 99);
    this.ask("witness", "note/told");
    return "stored";
  }

  // It answers nobody until all have come.
  meet(count) {
    this.meeting ??= Promise.withResolvers();
    if (this.log.push("here") === Number(count)) this.meeting.resolve(true);
    return this.meeting.promise;
  }

  throws() {
    throw Object.assign(new Error("mine"), { name: "CustomError" });
  }

  // Many transactions wait behind one commit: they grow, are wiped, and outgrow a frame.
  async churn() {
    const { sql } = this.storage;
    for (const rows of [300, 40, 1500]) {
      await this.storage.deleteAll();
      sql.exec("CREATE TABLE t (n INTEGER PRIMARY KEY, data BLOB)");
      for (let n = 0; n < rows; n += 20) {
        for (let i = n; i < n + 20; i++) sql.exec("INSERT INTO t VALUES (?, randomblob(4000))", i);
        await sleep(0);
      }
    }
    sql.exec("UPDATE t SET data = randomblob(8000)");
  }

  audit() {
    const { sql } = this.storage;
    return [sql.exec("SELECT count(*), sum(length(data)) FROM t").raw().next().value, sql.exec("PRAGMA integrity_check").one()];
  }

  lend() {
    globalThis.lent = this.ctx;
  }

  borrow() {
    return attempt(() => lent.blockConcurrencyWhile(() => {}));
  }

  identify() {
    return [this.ctx.id.toString(), this.ctx.id.name];
  }
}

export class Bare {}

const call = async (stub, path) => (await stub.fetch("http://thing/" + path)).json();

const cases = {
  loading: (stub) => Promise.all([call(stub, "note/a"), call(stub, "note/b")]),

  async section(stub) {
    await call(stub, "section");
    const log = await call(stub, "note/end");
    return [log.slice(0, 3), log.slice(3).sort()];
  },

  async increments(stub) {
    const all = await Promise.all(Array.from({ length: 200 }, () => call(stub, "increment")));
    return all.every((n, i) => n === i + 1);
  },

  meeting: async (stub) => (await Promise.all(Array.from({ length: 300 }, () => call(stub, "meet/300")))).length,

  // The test fences the class when it is fetched from.
  async fenced(stub, { THING }, request) {
    const witness = () => call(THING.getByName("witness"), "note/asked");
    await Promise.all([call(stub, "increment"), witness()]);
    await fetch(request);
    return [await call(stub, "tell").catch(() => "failed"), await witness()];
  },

  stillborn: (stub) => failure(call(stub, "note/a")),

  async throws(stub) {
    await call(stub, "note/kept");
    return [await failure(call(stub, "throws")), await call(stub, "count")];
  },

  async failSection(stub) {
    await call(stub, "note/lost");
    return [await failure(call(stub, "failSection")), await call(stub, "count")];
  },

  async doom(stub, { THING }) {
    await call(stub, "increment");
    const aborted = await failure(call(stub, "doom/abort"));
    const witness = () => call(THING.getByName("witness"), "count");
    const seen = await witness();
    const spun = await failure(call(stub, "doom/spin"));
    return [aborted, seen, spun.includes("CPU"), await call(stub, "count"), await witness()];
  },

  async churn(stub) {
    await call(stub, "churn");
    await failure(call(stub, "doom/abort"));
    return call(stub, "audit");
  },

  async foreign(stub, { THING }) {
    await call(stub, "lend");
    return call(THING.getByName("borrower"), "borrow");
  },

  noHandler: (_, { BARE }) => failure(BARE.getByName("a").fetch("http://thing/")),

  async ids(stub, { THING, BARE }) {
    const unique = THING.newUniqueId();
    const [text, name] = await call(THING.get(unique), "identify");
    return [
      THING.idFromString(text).equals(unique), name, THING.newUniqueId().equals(unique),
      (await call(stub, "identify"))[1], THING.idFromName("a").equals(BARE.idFromName("a")),
    ];
  },

  idsAsJSON: (stub, { THING }) => [stub.id, THING.idFromName("a"), THING.newUniqueId()],

  badIds: (_, { THING, BARE }) => Promise.all([
    () => THING.idFromString("abc"),
    () => THING.idFromString("0".repeat(64)),
    () => THING.get(BARE.newUniqueId()),
    () => THING.get("name"),
    () => THING.jurisdiction("eu"),
  ].map(async (fn) => (await attempt(fn)).slice(0, 54))),
};

export default {
  async fetch(request, env) {
    const name = new URL(request.url).pathname.slice(1);
    return Response.json(await cases[name](env.THING.getByName(name), env, request));
  },
};
