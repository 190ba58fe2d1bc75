import { api, path } from "../api";
import { bytes, count } from "../format";
import { refresh } from "../router";
import { type Child, field, form, h, input, meter, select, toast } from "../ui";
import type { Bucket } from "./bucket_api";

/** A limit of 0 is no limit. */
interface Quota {
  max_bytes: number;
  max_objects: number;
  stored_bytes: number;
  objects: number;
}

const units = Object.entries({ bytes: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 });

/** Shows what a bucket holds against its limits, which root can change. */
export async function quota(bucket: Bucket, root: boolean, signal: AbortSignal): Promise<Child> {
  const route = path`/buckets/${bucket.name}/quota`;
  const q = await api.get<Quota>(route, signal);
  const gauges = h(
    "div",
    { class: "pair" },
    gauge("Stored", q.stored_bytes, q.max_bytes, bytes),
    gauge("Objects", q.objects, q.max_objects, count),
  );
  if (!root) return [gauges, h("small", null, "Only the root key can set a quota.")];

  // The largest unit that is exact, so that saving the form as it is changes nothing.
  const scale = q.max_bytes ? units.findLast(([, n]) => q.max_bytes % n === 0)![1] : 2 ** 30;
  const size = input({ type: "number", min: "0", step: "any", placeholder: "No limit", value: String(q.max_bytes / scale || "") });
  const unit = select(
    units.map(([name, n]) => [String(n), name]),
    String(scale),
  );
  const objects = input({ type: "number", min: "0", placeholder: "No limit", value: String(q.max_objects || "") });
  const submit = async () => {
    const limits = { max_bytes: Math.ceil(Number(size.value) * Number(unit.value)), max_objects: Number(objects.value) };
    if (!Object.values(limits).every(Number.isSafeInteger)) throw new Error("That limit is too large. Leave it empty for none.");
    await api.put(route, limits);
    toast("Quota saved");
    refresh();
  };
  return [
    gauges,
    form("Save quota", submit, h("div", { class: "pair" }, field("Size limit", size), field("Unit", unit)), field("Object limit", objects)),
  ];
}

function gauge(label: string, used: number, limit: number, word: (n: number) => string): HTMLElement {
  return h(
    "div",
    { class: "volume" },
    h("small", null, label),
    h("strong", null, word(used), limit > 0 && ` of ${word(limit)}`),
    limit > 0 && meter(label, used / limit, used >= limit ? "bad" : "accent"),
  );
}
