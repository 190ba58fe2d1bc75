import { Hono } from "hono";
import { basicAuth } from "hono/basic-auth";
import { bodyLimit } from "hono/body-limit";
import { cache } from "hono/cache";
import { contextStorage, getContext } from "hono/context-storage";
import { getSignedCookie, setSignedCookie } from "hono/cookie";
import { cors } from "hono/cors";
import { etag } from "hono/etag";
import { HTTPException } from "hono/http-exception";
import { jwt, sign } from "hono/jwt";
import { logger } from "hono/logger";
import { requestId } from "hono/request-id";
import { secureHeaders } from "hono/secure-headers";
import { streamSSE } from "hono/streaming";
import { timeout } from "hono/timeout";
import { timing } from "hono/timing";

const app = new Hono<{ Bindings: { SECRET: string } }>();
app.use(logger(), requestId(), timing(), secureHeaders(), cors(), contextStorage());

app.get("/users/:id{[0-9]+}", etag(), (c) => c.json({ id: c.req.param("id"), tags: c.req.queries("tag") }));
app.get("/page", (c) => c.html(<h1 class="title">{c.req.query("name")}</h1>));
app.post("/form", bodyLimit({ maxSize: 1000 }), async (c) => {
  const { title, file } = await c.req.parseBody();
  return c.text(`${title} ${(file as File).name} ${await (file as File).text()}`);
});

app.get("/admin", basicAuth({ username: "ada", password: "pw" }), (c) => c.text("welcome"));
app.get("/login", async (c) => {
  await setSignedCookie(c, "user", "ada", c.env.SECRET);
  return c.text(await sign({ sub: "ada" }, c.env.SECRET));
});
app.get(
  "/me",
  (c, next) => jwt({ secret: c.env.SECRET, alg: "HS256" })(c, next),
  async (c) => c.text(`${c.get("jwtPayload").sub} ${await getSignedCookie(c, c.env.SECRET, "user")}`),
);

app.get("/events", (c) =>
  streamSSE(c, async (stream) => {
    for (const data of ["one", "two"]) {
      await stream.writeSSE({ data });
      await stream.sleep(1);
    }
  }),
);
app.get("/context", async (c) => {
  await new Promise((resolve) => setTimeout(resolve, 1));
  return c.text(getContext().req.path);
});
app.get("/cached", cache({ cacheName: "app", cacheControl: "max-age=60", wait: true }), (c) => c.text(crypto.randomUUID()));
app.get("/slow", timeout(5), () => new Promise<Response>(() => {}));
app.get("/teapot", () => {
  throw new HTTPException(418, { message: "short and stout" });
});

export default app;
