// GET /NAME runs a case through the pool, or straight against the database that ?url= names.
import net from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import tls from "node:tls";
import pg from "pg";
import postgres from "postgres";

async function withPg(url, work) {
  const client = new pg.Client(url);
  await client.connect();
  return work(client, async (...query) => (await client.query(...query)).rows).finally(() => client.end());
}

async function withPostgres(url, work, options) {
  const sql = postgres(url, { max: 3, onnotice() {}, ...options });
  return work(sql).finally(() => sql.end());
}

const encrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

// nodeSocket does for postgres what it does by itself on Node.js.
async function nodeSocket({ ssl }, host, port) {
  const plain = net.connect(port, host);
  if (!ssl) return plain;
  plain.write(Buffer.from("0000000804d2162f", "hex"));
  await new Promise((resolve) => plain.once("data", resolve));
  return Object.assign(tls.connect({ socket: plain, host }), { negotiated: true });
}

const cases = {
  pg: (url) =>
    withPg(url, async (client, rows) => {
      const [types] = await rows("SELECT $1::int + 1 AS n, $2::text AS s, $3::jsonb AS j, $4::bytea AS b, $5::timestamptz AS t", [1, "é'", { a: [1] }, Buffer.of(0, 255), new Date(0)]);
      await rows("BEGIN");
      await rows("INSERT INTO items VALUES ('rolled back')");
      await rows("ROLLBACK");
      const named = [];
      for (const n of [1, 2]) named.push((await rows({ name: "double", text: "SELECT 2 * $1::int AS n", values: [n] }))[0].n);
      const failure = await rows("SELECT 1/0").catch((error) => error.code);
      const [{ echo }] = await rows("SELECT $1::text AS echo", ["x".repeat(1 << 20)]);
      return [types, named, failure, echo.length, (await rows("SELECT generate_series(1, 2000)")).length];
    }),
  async pgPool(url) {
    const pool = new pg.Pool({ connectionString: url });
    const results = await Promise.all(Array.from({ length: 30 }, (_, i) => pool.query("SELECT $1::int AS n", [i])));
    await pool.end();
    return results.reduce((sum, { rows }) => sum + rows[0].n, 0);
  },
  pgTLS: (url) => withPg(url, (_, rows) => rows(encrypted)),
  pgRefused: (url) => withPg(url, async () => "connected").catch((error) => error.code),

  postgres: (url) =>
    withPostgres(url, async (sql) => {
      const [types] = await sql`SELECT ${1}::int + 1 AS n, ${"é'"}::text AS s, ${sql.json({ a: [1] })}::jsonb AS j, ${Buffer.of(0, 255)}::bytea AS b, ${new Date(0)}::timestamptz AS t`;
      const failure = await sql.begin(async (sql) => (await sql`INSERT INTO items VALUES ('rolled back')`, sql`SELECT 1/0`)).catch((error) => error.code);
      const doubled = await Promise.all([1, 2, 3, 4, 5].map(async (n) => (await sql`SELECT 2 * ${n}::int AS n`)[0].n));
      let batches = 0;
      for await (const _ of sql`SELECT generate_series(1, 100)`.cursor(30)) batches++;
      return [types, failure, doubled, batches];
    }),
  postgresCopy: (url) =>
    withPostgres(url, async (sql) => {
      await pipeline(Readable.from(["copied\n", "too\n"]), await sql`COPY items FROM STDIN`.writable());
      return text(await sql`COPY (SELECT DISTINCT name FROM items ORDER BY 1) TO STDOUT`.readable());
    }),
  postgresTLS: (url) => withPostgres(url, (sql) => sql.unsafe(encrypted)),
  postgresOverNode: (url) => withPostgres(url, (sql) => sql.unsafe(encrypted), { socket: nodeSocket }),

  async binding(_, { HYPERDRIVE }) {
    const { host, port, user, password, database } = HYPERDRIVE, socket = HYPERDRIVE.connect();
    await socket.writable.getWriter().write(Buffer.from("0000000804d2162f", "hex"));
    const { value } = await socket.readable.getReader().read();
    const rows = await withPg({ host, port, user, password, database }, (_, rows) => rows("SELECT current_user"));
    return [String.fromCharCode(...value), rows, HYPERDRIVE.connectionString];
  },
};

export default {
  async fetch(request, env) {
    const { pathname, searchParams } = new URL(request.url);
    const run = async () => cases[pathname.slice(1)](searchParams.get("url") ?? env.HYPERDRIVE.connectionString, env);
    return run().then((result) => Response.json(result), (error) => new Response(`${error}\n${error?.stack}`, { status: 500 }));
  },
};
