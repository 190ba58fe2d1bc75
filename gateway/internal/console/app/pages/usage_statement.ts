import { type Child, badge, card, h, table } from "../ui";
import type { Charge, Statement } from "./usage_types";

const itemNames: Record<string, string> = {
  storage: "Storage",
  class_a: "Class A: writes and lists",
  class_b: "Class B: reads",
  egress: "Egress",
  kv_storage: "KV storage",
  kv_reads: "KV reads",
  kv_writes: "KV writes",
  kv_deletes: "KV deletes",
  kv_lists: "KV lists",
  script_requests: "Script requests",
  script_cpu: "Script CPU",
};

/** Words money in the currency of the price file, which need not be one that the browser knows. */
export function amount(value: number, currency: string): string {
  if (!/^[A-Z]{3}$/.test(currency)) return `${value.toFixed(2)} ${currency}`;
  return value.toLocaleString("en", { style: "currency", currency, minimumFractionDigits: 2 });
}

/** Shows a month's price at R2's rates beside S3's. Each has its own quantity, since they measure differently. */
export function statement(s: Statement, actions: Child): HTMLElement {
  const price = (value: number) => amount(value, s.currency);
  const row = (ours: Charge, s3?: Charge): Child[] => [
    [itemNames[ours.item] ?? ours.item, ours.item === "egress" && ours.cost === 0 && [" ", badge("Free", "good")]],
    used(ours),
    price(ours.cost),
    s3 && used(s3),
    s3 ? price(s3.cost) : h("span", { class: "muted" }, "–"),
  ];
  const strong = (text: string) => h("strong", null, text);
  const rows = [
    ...s.r2.lines.map((line, i) => row(line, s.s3.lines[i])),
    ...s.workers.lines.filter((line) => line.quantity > 0).map((line) => row(line)),
    [strong("Total"), null, strong(price(s.total)), null, strong(price(s.s3.total))],
  ];
  const list = table<Child[]>(
    [
      { title: "Item", kind: "main", cell: (r) => r[0] },
      { title: "Used", kind: "number", wide: true, cell: (r) => r[1] },
      { title: "R2", kind: "number", cell: (r) => r[2] },
      { title: "As S3 measures it", kind: "number", wide: true, cell: (r) => r[3] },
      { title: "S3", kind: "number", cell: (r) => r[4] },
    ],
    rows,
  );
  const comparison = s.saving === 0 ? "the same as" : `${price(Math.abs(s.saving))} ${s.saving > 0 ? "less" : "more"} than`;
  return card(
    { title: "Statement", note: `At the prices of ${s.prices_date}. Objects cost ${comparison} on S3.`, actions, flush: true },
    list,
  );
}

function used({ quantity, unit }: Charge): Child {
  // Few servers count their operations in millions.
  const [value, word] = unit.startsWith("million") ? [quantity * 1e6, unit.slice("million".length)] : [quantity, ` ${unit}`];
  return h("span", { class: "muted" }, value.toLocaleString("en", { maximumFractionDigits: value < 1 ? 6 : 2 }) + word);
}
