import expected from "./expected.json";
import { groups, outcome } from "./run.mjs";

export default {
  async fetch() {
    const faults = [];
    for (const [name, cases] of Object.entries(groups)) {
      for (const [i, run] of cases.entries()) {
        const got = await outcome(run), want = JSON.stringify(expected[name][i]);
        if (got !== want) faults.push(`${name}[${i}]: ${run}\n   got ${got}\n  want ${want}`);
      }
    }
    return new Response(faults.join("\n") || "all passed");
  },
};
