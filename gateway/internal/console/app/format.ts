import { h } from "./ui";

const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

/** Words a size, in powers of 1024. */
export function bytes(n: number): string {
  let unit = 0;
  for (; Math.round(n) >= 1024 && unit < units.length - 1; unit++) n /= 1024;
  return `${n.toLocaleString("en", { maximumFractionDigits: unit === 0 || n >= 100 ? 0 : 1 })} ${units[unit]}`;
}

/** Words a number, with its thousands marked. */
export function count(n: number): string {
  return n.toLocaleString("en", { maximumFractionDigits: n < 10 ? 1 : 0 });
}

/** Words a number of things whose plural ends in s. */
export function plural(n: number, noun: string): string {
  return `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** Shows a moment in the reader's zone, with the exact one as its tooltip. */
export function when(iso: string): HTMLElement {
  return h("time", { dateTime: iso, title: iso }, new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }));
}
