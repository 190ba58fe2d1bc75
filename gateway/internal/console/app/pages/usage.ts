import { api, prefix, query, send } from "../api";
import { bytes, count, plural } from "../format";
import { type Page, go, href } from "../router";
import { type Child, button, card, h, heading, link, save, select, stat, table } from "../ui";
import { type Measure, chart, legend, series } from "./usage_chart";
import { amount, statement } from "./usage_statement";
import type { Line, Report } from "./usage_types";

const monthsOffered = 13;

const measures: Measure[] = [
  { title: "Egress", of: (d) => d.egress_bytes, word: bytes, base: 1024 },
  { title: "Stored, at each day's peak", of: (d) => d.peak_bytes, word: bytes, base: 1024 },
  { title: "Operations", of: (d) => d.class_a + d.class_b, word: count, base: 1000 },
  { title: "Ingress", of: (d) => d.ingress_bytes, word: bytes, base: 1024 },
];

/** Shows a month's use by day and by bucket, and its price. */
export const usagePage: Page = async (visit) => {
  const asked = { month: visit.query.get("month") ?? "", bucket: visit.query.get("bucket") ?? "" };
  const fetchReport = (bucket: string, daily: string) => api.get<Report>("/usage" + query({ ...asked, bucket, daily }), visit.signal);
  const [report, whole] = await Promise.all([fetchReport(asked.bucket, "true"), asked.bucket ? fetchReport("", "") : undefined]);
  const { r2, s3, currency } = report.statement;
  const buckets = series(report.buckets ?? [], measures);

  const menu = (label: string, name: keyof typeof asked, options: [string, string][], chosen: string) => {
    const control = select(options, chosen);
    return Object.assign(control, { ariaLabel: label, onchange: () => go(href(["usage"], { ...asked, [name]: control.value })) });
  };
  const names = ((whole ?? report).buckets ?? []).map((b): [string, string] => [b.name, b.name]);
  const download = async () => {
    const response = await send("GET", `${prefix}/usage${query({ ...asked, format: "csv" })}`);
    save(await response.blob(), `ledge-${report.month}.csv`);
  };
  return [
    heading("Usage", {
      note: "Days and months are in UTC.",
      actions: h(
        "div",
        { class: "row usage-filters" },
        menu("Bucket", "bucket", [["", "All buckets"], ...names], asked.bucket),
        menu("Month", "month", months(report.month), report.month),
      ),
    }),
    h(
      "div",
      { class: "stats" },
      stat("Stored now", bytes(report.stored_bytes), plural(report.objects, "object")),
      stat("Operations", count(report.class_a + report.class_b), `${count(report.class_a)} class A, ${count(report.class_b)} class B`),
      stat("Egress", bytes(report.egress_bytes), "Free at any volume"),
      stat("Objects at R2's prices", amount(r2.total, currency), `${amount(s3.total, currency)} at S3's`),
    ),
    card(
      { title: "By day" },
      legend(buckets),
      h(
        "div",
        { class: "charts" },
        measures.map((m) => chart(m, report.month, buckets)),
      ),
    ),
    statement(report.statement, button("Download CSV", download, { icon: "download" })),
    breakdowns(report, asked.month),
  ];
};

/** Returns the last months, and the one shown even if it is not among them. */
function months(shown: string): [string, string][] {
  const now = new Date();
  const recent = Array.from({ length: monthsOffered }, (_, i) =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - i)).toISOString().slice(0, 7),
  );
  const name = (month: string) => new Date(month).toLocaleString("en", { month: "long", year: "numeric", timeZone: "UTC" });
  return [...new Set([...recent, shown])]
    .sort()
    .reverse()
    .map((month) => [month, name(month)]);
}

function breakdowns(report: Report, month: string): Child {
  const figure = (title: string, cell: (l: Line) => string, wide = false) => ({ title, cell, wide, kind: "number" as const });
  const section = (title: string, lines: Line[] | null, name: (l: Line) => Child, ...figures: ReturnType<typeof figure>[]) =>
    !!lines?.length && card({ title, flush: true }, table<Line>([{ title: "Name", kind: "main", cell: name }, ...figures], lines));
  return [
    section(
      "By bucket",
      report.buckets,
      (l) => link(l.name, href(["usage"], { month, bucket: l.name })),
      figure("Stored", (l) => bytes(l.stored_bytes)),
      figure("Objects", (l) => count(l.objects), true),
      figure("Class A", (l) => count(l.class_a), true),
      figure("Class B", (l) => count(l.class_b), true),
      figure("Ingress", (l) => bytes(l.ingress_bytes), true),
      figure("Egress", (l) => bytes(l.egress_bytes)),
    ),
    section(
      "By namespace",
      report.namespaces,
      (l) => l.title ?? l.name,
      figure("Stored", (l) => bytes(l.stored_bytes)),
      figure("Keys", (l) => count(l.objects)),
      figure("Reads", (l) => count(l.kv_reads), true),
      figure("Writes", (l) => count(l.kv_writes), true),
      figure("Deletes", (l) => count(l.kv_deletes), true),
      figure("Lists", (l) => count(l.kv_lists), true),
    ),
    section(
      "By script",
      report.scripts,
      (l) => l.name,
      figure("Requests", (l) => count(l.script_requests)),
      figure("CPU", (l) => `${count(l.script_cpu_microseconds / 1000)} ms`),
    ),
  ];
}
