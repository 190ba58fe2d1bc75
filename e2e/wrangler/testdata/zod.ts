import { z } from "zod";

const Order = z.object({
  id: z.uuid(),
  email: z.email(),
  site: z.url().optional(),
  mood: z.emoji().optional(),
  host: z.ipv6().optional(),
  placed: z.iso.datetime().transform((text) => new Date(text).getTime()),
  count: z.coerce.number().int().positive().default(1),
  payment: z.discriminatedUnion("kind", [z.object({ kind: z.literal("cash") }), z.object({ kind: z.literal("card"), last: z.string().length(4) })]),
  coupon: z.string().refine(async (code) => code !== "expired", "the coupon has expired").optional(),
});

export default {
  async fetch(request: Request) {
    if (request.method === "GET") return Response.json(z.toJSONSchema(Order, { io: "input" }));
    const result = await Order.safeParseAsync(await request.json());
    return result.success ? Response.json(result.data) : new Response(z.prettifyError(result.error), { status: 422 });
  },
};
