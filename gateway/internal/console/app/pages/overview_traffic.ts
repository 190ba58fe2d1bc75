import { api } from "../api";
import { bytes, count } from "../format";
import { every } from "../router";
import { fill, h, stat, svg } from "../ui";

const sampleMillis = 1000;
const maxSamples = 60;

/** Totals since the server started. */
interface Counters {
  time: string;
  started: string;
  in_flight: number;
  connections: number;
  requests: number;
  client_errors: number;
  server_errors: number;
  seconds: number;
  received_bytes: number;
  sent_bytes: number;
}

type Counter = Exclude<keyof Counters, "time" | "started">;

/** Shows the public port's rates over the last minute, until the signal. */
export function traffic(signal: AbortSignal): HTMLElement {
  const tiles = h("div", { class: "stats" }, draw([]));
  let samples: Counters[] = [];
  const sample = async () => {
    const now = await api.get<Counters>("/traffic", signal).catch(() => null); // the page says when the server is away
    samples = now ? [...samples.filter((s) => s.started === now.started).slice(-maxSamples), now] : [];
    fill(tiles, draw(samples));
  };
  void sample();
  every(sampleMillis, signal, sample);
  return h("section", { class: "stack" }, h("h2", null, "Live traffic"), tiles);
}

function draw(samples: Counters[]): HTMLElement[] {
  const rates = (name: Counter) =>
    samples.slice(1).map((s, i) => ((s[name] - samples[i][name]) * 1000) / Math.max(1, Date.parse(s.time) - Date.parse(samples[i].time)));
  const last = (name: Counter) => rates(name).at(-1) ?? 0;
  const total = (name: Counter) => samples.at(-1)?.[name] ?? 0;
  const tile = (label: string, name: Counter, word: (n: number) => string, note: string) => {
    const element = stat(label, samples.length > 1 ? `${word(last(name))}/s` : "–", note);
    element.append(sparkline(rates(name)));
    return element;
  };
  const mean = last("requests") ? `, mean ${count((1000 * last("seconds")) / last("requests"))} ms` : "";
  return [
    tile("Requests", "requests", count, `${count(total("in_flight"))} in flight${mean}`),
    tile("Sent", "sent_bytes", bytes, `${bytes(total("sent_bytes"))} since start`),
    tile("Received", "received_bytes", bytes, `${bytes(total("received_bytes"))} since start`),
    tile("Server errors", "server_errors", count, `${count(total("server_errors"))} since start`),
  ];
}

function sparkline(values: number[]): SVGElement {
  const top = Math.max(1, ...values);
  const first = maxSamples - values.length + 1;
  const points = values.map((value, i) => `${first + i},${1 - value / top}`).join(" ");
  return svg(
    "svg",
    { class: "spark", viewBox: `1 0 ${maxSamples - 1} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("line", { x1: 1, x2: maxSamples, y1: 1, y2: 1 }),
    values.length > 1 && [svg("polygon", { points: `${first},1 ${points} ${maxSamples},1` }), svg("polyline", { points })],
  );
}
