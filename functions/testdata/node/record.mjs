// Records what Node.js 22 gives, never ledge: node record.mjs > expected.json
import { groups, outcome } from "./run.mjs";

const lines = [];
for (const [name, cases] of Object.entries(groups)) {
  const outcomes = [];
  for (const run of cases) outcomes.push(await outcome(run));
  lines.push(`  "${name}": [\n    ${outcomes.join(",\n    ")}\n  ]`);
}
console.log(`{\n${lines.join(",\n")}\n}`);
