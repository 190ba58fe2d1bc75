// Each group is a list of cases that run unchanged on Node.js and on ledge.
import * as assert from "./assert.mjs";
import * as buffer from "./buffer.mjs";
import * as crypto from "./crypto.mjs";
import * as drivers from "./drivers.mjs";
import * as events from "./events.mjs";
import * as path from "./path.mjs";
import * as stream from "./stream.mjs";
import * as util from "./util.mjs";

export const groups = { ...assert, ...buffer, ...crypto, ...drivers, ...events, ...path, ...stream, ...util };

const spell = (_, value) => (value === undefined || typeof value === "bigint" || Number.isNaN(value) ? `(${value})` : value);

// outcome is a case's result as JSON, or the name and code of what it threw.
export async function outcome(run) {
  try {
    return JSON.stringify(await run(), spell);
  } catch (error) {
    return JSON.stringify(`threw ${error.name} ${error.code}`);
  }
}
