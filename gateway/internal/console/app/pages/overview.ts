import { api } from "../api";
import { bytes, count, plural, when } from "../format";
import { type Page, every } from "../router";
import { type Child, type Icon, type Tone, button, card, describe, fill, h, heading, icon, notice, stat } from "../ui";
import { type Drive, drives } from "./overview_drives";
import { type Job, ending, progress } from "./overview_job";
import { type ClusterNode, nodes } from "./overview_nodes";
import { traffic } from "./overview_traffic";

const statusMillis = 3000;

interface Status {
  state: keyof typeof states;
  nodes?: ClusterNode[];
  drives: Drive[];
  parity: number;
  can_lose: number;
  degraded_segments: number;
  node_risk?: string;
  read_only?: string;
  full?: string;
  held_up?: string;
  job?: Job;
  last_scrub?: { finished: string; lost: number; unavailable: number };
}

const states = {
  healthy: ["good", "check", "Healthy", "Every drive is online, and no data is known to need repair."],
  degraded: [
    "warn",
    "alert",
    "Degraded",
    "All data can be read, but with less redundancy. Bring back or replace any offline drive or node, then heal.",
  ],
  full: ["warn", "alert", "Full", "New data is refused. Delete some, or add a drive."],
  "read-only": ["bad", "alert", "Read-only", "Data can be read, but writes are refused."],
  damaged: ["bad", "alert", "Damaged", "Some data cannot be read. Bring back any offline drive or node; ledge scrub lists the objects."],
} satisfies Record<string, [Tone, Icon, string, string]>;

/** Shows how safe the store is and how busy, and keeps that current. */
export const overviewPage: Page = async ({ signal }) => {
  const [above, below, problem] = [h("div", { class: "stack" }), h("div", { class: "stack" }), h("div", { class: "problem" })];
  const outcome = h("div", { class: "problem", role: "status" });
  let shown = "";
  let awaited = false; // whether a job has run since the outcome was drawn
  const update = async () => {
    const status = await api.get<Status>("/status", signal);
    fill(problem);
    if (status.job) fill(outcome);
    else if (awaited) fill(outcome, ending(await api.get<Job>("/job", signal)));
    awaited = !!status.job;
    if (shown === (shown = JSON.stringify(status))) return; // which keeps a selection of text
    fill(above, health(status), figures(status));
    fill(below, status.nodes && nodes(status.nodes), drives(status.drives));
  };
  const starter = (label: string, job: string) =>
    button(label, async () => {
      await api.post(`/${job}`, {});
      awaited = true;
      await update();
    });
  await update();
  every(statusMillis, signal, () =>
    update().catch((error) => fill(problem, notice("bad", "These figures are out of date. ", describe(error)))),
  );
  return [
    heading("Overview", { actions: [starter("Scrub", "scrub"), starter("Heal", "heal")] }),
    problem,
    outcome,
    above,
    traffic(signal),
    below,
  ];
};

function health(status: Status): HTMLElement {
  const [tone, symbol, title, meaning] = states[status.state];
  return card(
    {},
    h("div", { class: `health ${tone}` }, icon(symbol), h("div", null, h("h2", null, title), h("p", { class: "muted" }, meaning))),
    [status.read_only, status.full, status.held_up].map((reason) => !!reason && notice("warn", reason)),
    !!status.node_risk && notice("warn", `Of the nodes, ${status.node_risk}.`),
    status.job && progress(status.job),
  );
}

function figures({ drives, can_lose, parity, degraded_segments, last_scrub }: Status): HTMLElement {
  const online = drives.filter((d) => d.state !== "offline").length;
  const stored = drives.reduce((sum, d) => sum + d.shard_bytes, 0);
  return h(
    "div",
    { class: "stats" },
    stat("Drives online", `${online} of ${drives.length}`, parity ? `Parity ${parity}` : "No parity"),
    stat("Can still lose", plural(can_lose, "drive"), can_lose ? "with no data lost" : "A failure would lose data"),
    stat("On the drives", bytes(stored), "including parity"),
    stat("To heal", plural(degraded_segments, "segment"), scrubbed(last_scrub)),
  );
}

function scrubbed(last: Status["last_scrub"]): Child {
  if (!last) return "Not scrubbed yet";
  const { finished, lost, unavailable } = last;
  return ["Scrubbed ", when(finished), lost > 0 && `, ${count(lost)} lost`, unavailable > 0 && `, ${count(unavailable)} unavailable`];
}
