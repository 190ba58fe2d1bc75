import { bytes, count } from "../format";
import { badge, card, h, table } from "../ui";

const nodeTones = { up: "good", draining: "warn", drained: "warn", down: "bad" } as const;

/** A member of a cluster, as the admin API describes it. */
export interface ClusterNode {
  id: string;
  address: string;
  colo?: string;
  edge: boolean;
  state: keyof typeof nodeTones;
  self: boolean;
  drives: number;
  shard_bytes: number;
}

/** Lists the nodes, with the state of each and what it holds. */
export function nodes(all: ClusterNode[]): HTMLElement {
  return card(
    { title: "Nodes", flush: true },
    table(
      [
        { title: "Node", kind: "main", cell: (n) => [h("div", { class: "mono" }, n.id), h("small", null, whereabouts(n))] },
        { title: "State", cell: (n) => badge(n.state, nodeTones[n.state]) },
        { title: "Drives", kind: "number", cell: (n) => (n.edge ? "Edge" : count(n.drives)) },
        { title: "Holds", kind: "number", wide: true, cell: (n) => !n.edge && bytes(n.shard_bytes) },
      ],
      all,
    ),
  );
}

function whereabouts(n: ClusterNode): string {
  return [n.address, n.colo, n.self && "this node"].filter(Boolean).join(", ");
}
