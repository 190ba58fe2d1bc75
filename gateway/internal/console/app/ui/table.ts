import { type Child, h } from "./dom";

/** One column of a table. */
export interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  /** "main" takes the spare width; "actions" has a title for screen readers only. */
  kind?: "number" | "actions" | "main";
  /** Left out on a phone. */
  wide?: boolean;
}

/** Lays out rows. It scrolls sideways if they do not fit. */
export function table<Row>(columns: Column<Row>[], rows: Row[]): HTMLElement {
  const classOf = (c: Column<Row>) => `${c.kind ?? ""} ${c.wide ? "wide" : ""}`;
  const title = (c: Column<Row>) => (c.kind === "actions" ? h("span", { class: "unseen" }, c.title || "Actions") : c.title);
  const head = h(
    "tr",
    null,
    columns.map((c) => h("th", { scope: "col", class: classOf(c) }, title(c))),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      null,
      columns.map((c) => h("td", { class: classOf(c) }, c.cell(row))),
    ),
  );
  return h("div", { class: "table" }, h("table", null, h("thead", null, head), h("tbody", null, body)));
}
