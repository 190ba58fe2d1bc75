import { AutoRouter, cors, StatusError, withContent } from "itty-router";

const { preflight, corsify } = cors();
const router = AutoRouter({ before: [preflight], finally: [corsify] });

router
  .get("/todos/:id", ({ id, query }) => ({ id, query }))
  .post("/todos", withContent, ({ content }) => ({ saved: content }))
  .get("/files/:path+", ({ path }) => path)
  .get("/locked", () => {
    throw new StatusError(423, "locked");
  });

export default { ...router };
