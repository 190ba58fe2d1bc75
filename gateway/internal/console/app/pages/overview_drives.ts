import { bytes } from "../format";
import { type Child, badge, card, h, meter, table } from "../ui";

const nearlyFull = 0.9; // of a volume

const driveTones = { online: "good", retiring: "warn", offline: "bad" } as const;

/** A drive, as the admin API describes it. */
export interface Drive {
  node?: string;
  path: string;
  state: keyof typeof driveTones;
  fault?: string;
  shard_bytes: number;
  free_bytes: number;
  total_bytes: number;
}

/** Lists the drives, with the state and the room of each. */
export function drives(all: Drive[]): HTMLElement {
  return card(
    { title: "Drives", flush: true },
    table(
      [
        { title: "Path", kind: "main", cell: place },
        { title: "State", cell: (d) => badge(d.state, driveTones[d.state]) },
        { title: "Holds", kind: "number", wide: true, cell: (d) => bytes(d.shard_bytes) },
        { title: "Volume", cell: (d) => d.total_bytes > 0 && volume(d) },
      ],
      all,
    ),
  );
}

function place(d: Drive): Child {
  const note = [d.node && `On node ${d.node}`, d.fault].filter(Boolean).join(": ");
  return [h("div", { class: "mono" }, d.path), !!note && h("small", null, note)];
}

function volume(d: Drive): HTMLElement {
  const used = 1 - d.free_bytes / d.total_bytes;
  const bar = meter(`Used of the volume of ${d.path}`, used, used > nearlyFull ? "warn" : "accent");
  return h("div", { class: "volume" }, bar, h("small", null, `${bytes(d.free_bytes)} free of ${bytes(d.total_bytes)}`));
}
