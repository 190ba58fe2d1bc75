import { ApiError, path, prefix, send } from "../api";
import type { Visit } from "../router";
import { type Child, badge, button, card, describe, empty, fill, h, searchBox } from "../ui";
import type { Script, Trace } from "./scripts_types";

const maxEvents = 500; // older ones leave the page
const maxLineChars = 10_000;
const retryMillis = 2000;

/** Shows a script's events as they end, newest first. */
export function logsView({ name }: Script, visit: Visit): Child {
  const state = h("span", { role: "status" });
  const events = h("ol", { class: "events", "aria-label": "Events" });
  const none = empty("overview", "Waiting for events", "Requests, console.log lines and exceptions appear while this page is open.");
  let filter = "";
  const sift = (item: HTMLElement) => (item.hidden = !item.textContent.toLowerCase().includes(filter));

  const add = (traces: Trace[]) => {
    const items = traces.slice(-maxEvents).map(entry).reverse();
    items.forEach(sift);
    events.prepend(...items);
    while (events.childElementCount > maxEvents) events.lastElementChild!.remove();
    none.hidden = events.childElementCount > 0;
  };

  let listening: AbortController | undefined;
  const toggle = () => {
    listening?.abort();
    listening = listening ? undefined : new AbortController();
    fill(pause, listening ? "Pause" : "Resume");
    fill(state, badge(listening ? "Connecting" : "Paused"));
    if (listening) void follow(name, AbortSignal.any([visit.signal, listening.signal]), state, add);
  };
  const pause = button("Pause", toggle);
  const clear = button("Clear", () => (fill(events), add([])));
  const search = searchBox("Filter events", "", (text) => {
    filter = text.toLowerCase();
    events.querySelectorAll("li").forEach(sift);
  });
  toggle();
  return card({ flush: true }, h("div", { class: "toolbar" }, search, h("div", { class: "row" }, state, pause, clear)), none, events);
}

/** Hears traces until the signal, and connects again whenever the stream ends. */
async function follow(name: string, signal: AbortSignal, state: HTMLElement, add: (traces: Trace[]) => void): Promise<void> {
  while (!signal.aborted) {
    try {
      const response = await send("GET", prefix + path`/scripts/${name}/logs`, { signal });
      const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
      fill(state, badge("Live", "good"));
      for (let rest = "", chunk; !(chunk = await reader.read()).done;) {
        const lines = (rest + chunk.value).split("\n");
        rest = lines.pop()!;
        add(lines.filter(Boolean).map((line) => JSON.parse(line))); // a blank line is a heartbeat
      }
    } catch (error) {
      if (error instanceof ApiError && error.status >= 400 && error.status < 500) return void fill(state, badge(describe(error), "bad"));
    }
    if (!signal.aborted) fill(state, badge("Reconnecting: events are being missed", "warn"));
    await new Promise((resolve) => setTimeout(resolve, retryMillis));
  }
}

function entry(trace: Trace): HTMLElement {
  const status = trace.event?.response?.status;
  const failed = trace.outcome !== "ok";
  const tone = failed || (status ?? 0) >= 500 ? "bad" : (status ?? 0) >= 400 ? "warn" : "good";
  const line = (level: string, text: string) =>
    h("pre", { "data-level": level }, text.length > maxLineChars ? text.slice(0, maxLineChars) + "…" : text);
  const word = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  return h(
    "li",
    null,
    h(
      "div",
      null,
      h("span", { class: "muted" }, new Date(trace.eventTimestamp).toLocaleTimeString()),
      badge(failed ? trace.outcome : String(status ?? "ok"), tone),
      h("span", { class: "mono cause" }, cause(trace)),
      h("span", { class: "muted" }, `${trace.wallTime} ms`),
    ),
    trace.logs?.map((log) => line(log.level, (log.message ?? []).map(word).join(" "))),
    trace.exceptions?.map((e) => line("error", [`${e.name}: ${e.message}`, e.stack].filter(Boolean).join("\n"))),
    trace.truncated && line("warn", "The rest of this event's log was dropped."),
  );
}

function cause({ event }: Trace): string {
  if (event?.request) return `${event.request.method} ${event.request.url}`;
  if (event?.cron) return `Cron ${event.cron}`;
  if (event?.rpcMethod) return `Call of ${event.rpcMethod}`;
  if (event?.getWebSocketEvent) return `WebSocket ${event.getWebSocketEvent.webSocketEventType}`;
  return event?.scheduledTime ? "Alarm" : "Event";
}
