// Cases for the D1 binding. Each returns what it got, and then what it should have.
const failure = (work) => Promise.resolve().then(work).then(() => "no error", (e) => e.message);

const cases = {
  async results({ DB }) {
    await DB.exec("CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT UNIQUE)");
    const { success, results, meta } = await DB.prepare("INSERT INTO users (name) VALUES (?2), (?1) RETURNING id").bind("bob", "ann").run();
    const read = await DB.prepare("SELECT * FROM users").all();
    return [
      [success, results, meta.changes, meta.last_row_id, meta.changed_db, meta.size_after > 0, read.results, read.meta.changed_db],
      [true, [{ id: 1 }, { id: 2 }], 2, 2, true, true, [{ id: 1, name: "ann" }, { id: 2, name: "bob" }], false],
    ];
  },
  async shapes({ DB }) {
    const row = DB.prepare("SELECT 1 AS a, 2 AS a, NULL AS __proto__");
    const none = DB.prepare("SELECT 1 AS a WHERE 0");
    return [
      [await row.raw(), await none.raw({ columnNames: true }), await row.first("a"), Object.keys(await row.first()), await none.first("a"), await failure(() => row.first("b"))],
      [[[1, 2, null]], [["a"]], 2, ["a", "__proto__"], null, "D1_COLUMN_NOTFOUND: Column not found (b)"],
    ];
  },
  async values({ DB }) {
    const echo = async (value) => DB.prepare("SELECT ? AS v").bind(value).first("v");
    const text = '"\\\n\0<é😀';
    const values = [1e21, -0.25, text, false, NaN, new Uint8Array([0, 255]), new Uint8Array([7]).buffer, [1, 2], []];
    return [
      [await Promise.all(values.map(echo)), await failure(() => echo(1n)), await failure(() => echo([256]))],
      [[1e21, -0.25, text, 0, null, [0, 255], [7], [1, 2], []], "D1_TYPE_ERROR: Type 'bigint' not supported for value '1'", "D1_TYPE_ERROR: Type 'object' not supported for value '256'"],
    ];
  },
  async long({ DB }) {
    const text = "x".repeat(1_500_000);
    return [(await DB.prepare("SELECT ? AS v").bind(text).first("v")) === text, true];
  },
  async atomic({ DB }) {
    const insert = DB.prepare("INSERT INTO users (name) VALUES (?)");
    const errors = [
      await failure(() => DB.batch([insert.bind("cy"), insert.bind("ann")])),
      await failure(() => DB.exec("INSERT INTO users (name) VALUES ('di')\nSELECT * FROM nowhere")),
      await failure(() => DB.batch([insert.bind("ed"), DB.prepare("INSERT OR ROLLBACK INTO users (name) VALUES ('ann')")])),
    ];
    return [
      [/^D1_ERROR: UNIQUE constraint failed: users.name/.test(errors[0]), /^D1_EXEC_ERROR: Error in line 2: .*no such table/.test(errors[1]), errors[2] !== "no error", await DB.prepare("SELECT count(*) FROM users").raw()],
      [true, true, true, [[2]]],
    ];
  },
  async foreignKeys({ DB }) {
    await DB.prepare("CREATE TABLE posts (author REFERENCES users); CREATE INDEX by_author ON posts (author)").run();
    const [defer, post, user] = ["PRAGMA defer_foreign_keys = on", "INSERT INTO posts VALUES (9)", "INSERT INTO users VALUES (9, 'late')"].map((sql) => DB.prepare(sql));
    const refused = async (...batch) => /FOREIGN KEY/.test(await failure(() => DB.batch(batch)));
    return [[await refused(post), await refused(defer, post), await refused(post, user), await refused(defer, post, user)], [true, true, true, false]];
  },
  async concurrent({ DB }) {
    await DB.exec("CREATE TABLE counter (n)\nINSERT INTO counter VALUES (0)");
    const given = await Promise.all(Array.from({ length: 200 }, () => DB.prepare("UPDATE counter SET n = n + 1 RETURNING n").first("n")));
    return [new Set(given).size, 200];
  },
  async sessions({ DB }) {
    const session = DB.withSession("first-primary");
    const before = session.getBookmark();
    await session.batch([session.prepare("SELECT 1")]);
    return [[before, typeof session.getBookmark(), await DB.withSession(session.getBookmark()).prepare("SELECT n FROM counter").first("n")], [null, "string", 200]];
  },
  async refusals({ DB, GONE }) {
    const run = (sql, ...params) => failure(() => DB.prepare(sql).bind(...params).run());
    const errors = [
      [await run("-- nothing"), /No SQL statements/],
      [await run("SELECT ?"), /parameter/],
      [await run("ATTACH 'other' AS other"), /^D1_ERROR/],
      [await run("BEGIN"), /^D1_ERROR/],
      [await run("SELECT 1\0; DROP TABLE users"), /NUL/],
      [await run("SELECT 1;".repeat(10_001)), /at most 10000 statements/],
      [await run("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT hex(zeroblob(500000)) FROM n"), /limit of \d+ MiB/],
      [await failure(() => DB.batch(["SELECT 1"])), /prepared statements/],
      [await failure(() => GONE.exec("SELECT 1")), /no such database: "gone"/],
    ];
    return [errors.filter(([message, pattern]) => !pattern.test(message)).map(([message]) => message), []];
  },
};

export default {
  async fetch(_, env) {
    const faults = [];
    for (const [name, run] of Object.entries(cases)) {
      const [got, want] = (await run(env).catch((e) => [String(e), "no error"])).map((value) => JSON.stringify(value));
      if (got !== want) faults.push(`${name}: got ${got}, want ${want}`);
    }
    return new Response(faults.join("\n") || "all passed");
  },
};
