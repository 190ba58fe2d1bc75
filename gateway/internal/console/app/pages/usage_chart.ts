// A chart is a month of stacked bars. Only the bars are SVG, stretched to fit,
// so that the labels keep their size on a phone.

import { type Child, fill, h, svg } from "../ui";
import type { Day, Line } from "./usage_types";

const colours = 6; // --chart-1 and on
const barWidth = 0.72; // of a day's

/** What a chart shows of each day. */
export interface Measure {
  title: string;
  of: (day: Day) => number;
  word: (value: number) => string;
  /** The step between the units of word. */
  base: number;
}

/** The days of a bucket, or of several. */
export interface Series {
  name: string;
  days: Day[];
}

/** Gives a series to the buckets with the largest share of any measure, and to the rest one between them. */
export function series(lines: Line[], measures: Measure[]): Series[] {
  const each = lines.map((l) => ({ name: l.name, days: l.days ?? [] }));
  const sum = (m: Measure, days: Day[]) => days.reduce((total, day) => total + m.of(day), 0);
  const everyDay = each.flatMap((s) => s.days);
  const totals = measures.map((m) => sum(m, everyDay) || 1);
  const shares = new Map(each.map((s) => [s, Math.max(...measures.map((m, i) => sum(m, s.days) / totals[i]))]));
  const all = each.toSorted((a, b) => shares.get(b)! - shares.get(a)!);
  if (all.length <= colours) return all;
  const rest = all.splice(colours - 1);
  return [...all, { name: `${rest.length} others`, days: rest.flatMap((s) => s.days) }];
}

/** Says which colour is which series. */
export function legend(all: Series[]): Child {
  return (
    all.length > 0 &&
    h(
      "div",
      { class: "chart-legend" },
      all.map((s, i) => swatch(i, s.name)),
    )
  );
}

/** Draws a measure over a month. The pointer or the arrow keys pick a day to read. */
export function chart(measure: Measure, month: string, all: Series[]): HTMLElement {
  const dates = datesOf(month);
  const values = dates.map(() => all.map(() => 0));
  all.forEach((s, i) => s.days.forEach((day) => (values[dates.indexOf(day.date)][i] += measure.of(day))));
  const totals = values.map((day) => day.reduce((a, b) => a + b, 0));
  const top = ceiling(Math.max(...totals), measure.base);

  const cursor = svg("rect", { class: "cursor", width: 0, height: 1 });
  const bars = values.map((day, x) =>
    stack(
      x,
      day.map((value) => value / top),
    ),
  );
  const drawing = svg("svg", { viewBox: `0 0 ${dates.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" }, cursor, bars);
  const reading = h("div", { class: "reading", role: "status" });
  const label = `${measure.title}, by day. The arrow keys read each day.`;
  const plot = h("div", { class: "plot", tabIndex: 0, role: "group", "aria-label": label }, drawing, reading);

  let picked = Math.max(0, totals.findLastIndex(Boolean));
  const pick = (x: number) => {
    picked = Math.min(Math.max(x, 0), dates.length - 1);
    cursor.setAttribute("x", String(picked));
    cursor.setAttribute("width", "1");
    reading.classList.toggle("left", picked >= dates.length / 2);
    const shares = all.map((s, i) => values[picked][i] > 0 && swatch(i, `${s.name}: ${measure.word(values[picked][i])}`));
    fill(reading, h("strong", null, `${dayName(dates[picked])}: ${measure.word(totals[picked])}`), shares);
  };
  plot.onfocus = () => pick(picked);
  plot.onpointermove = plot.onpointerdown = (event) => {
    const { left, width } = plot.getBoundingClientRect();
    pick(Math.floor(((event.clientX - left) / width) * dates.length));
  };
  plot.onkeydown = (event) => {
    if (event.key === "ArrowLeft") pick(picked - 1);
    if (event.key === "ArrowRight") pick(picked + 1);
  };

  const axis = (name: string, labels: string[]) =>
    h(
      "div",
      { class: name, "aria-hidden": "true" },
      labels.map((text) => h("span", null, text)),
    );
  return h(
    "figure",
    { class: "day-chart" },
    h("figcaption", null, measure.title),
    axis("y-axis", totals.some(Boolean) ? [top, top / 2, 0].map(measure.word) : ["", "", measure.word(0)]),
    plot,
    axis("x-axis", [dates[0], dates[dates.length >> 1], dates.at(-1)!].map(dayName)),
  );
}

function stack(x: number, heights: number[]): Child {
  let y = 1;
  return heights.map(
    (height, i) =>
      height > 0 && svg("rect", { class: `series-${i + 1}`, x: x + (1 - barWidth) / 2, y: (y -= height), width: barWidth, height }),
  );
}

function swatch(index: number, text: string): HTMLElement {
  return h("span", { class: `swatch series-${index + 1}` }, text);
}

/** Returns a round number, with a whole half, that is at least n. */
function ceiling(n: number, base: number): number {
  let unit = 1;
  while (n > unit * base) unit *= base;
  return unit * [2, 4, 6, 10, 20, 40, 60, 100, 200, 400, 600, base].find((step) => step * unit >= n)!;
}

function datesOf(month: string): string[] {
  const [year, number] = month.split("-").map(Number);
  const length = new Date(Date.UTC(year, number, 0)).getUTCDate();
  return Array.from({ length }, (_, i) => `${month}-${String(i + 1).padStart(2, "0")}`);
}

function dayName(date: string): string {
  return new Date(date).toLocaleString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}
