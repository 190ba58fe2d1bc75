import { bytes, count, plural, when } from "../format";
import { h, meter, notice } from "../ui";

/** A scrub or a heal. Once it has ended it has a result or an error. */
export interface Job {
  kind: "scrub" | "heal";
  started: string;
  done_bytes: number;
  total_bytes: number;
  result?: { repaired: number; degraded_segments: number; lost_count: number; unavailable_count: number };
  error?: string;
}

/** Shows how far a running job has got. */
export function progress(job: Job): HTMLElement {
  const doing = job.kind === "heal" ? "Healing" : "Scrubbing";
  return h(
    "div",
    { class: "volume" },
    h("strong", null, doing),
    meter(doing, job.done_bytes / job.total_bytes),
    h("small", null, `${bytes(job.done_bytes)} of ${bytes(job.total_bytes)}, since `, when(job.started)),
  );
}

/** Says how a job ended, unless it is still running. */
export function ending({ kind, result, error }: Job): HTMLElement | undefined {
  if (error) return notice("bad", `The ${kind} failed: ${error}`);
  if (!result) return;
  const { repaired, degraded_segments: degraded, lost_count: lost, unavailable_count: unavailable } = result;
  const figures = `${count(repaired)} repaired, ${plural(degraded, "segment")} still degraded, ${count(lost)} lost`;
  const waiting = unavailable > 0 && ` ${plural(unavailable, "object")} cannot be read until offline drives or nodes return.`;
  return notice(lost || unavailable ? "bad" : degraded ? "warn" : "good", `The ${kind} has ended: ${figures}.`, waiting);
}
