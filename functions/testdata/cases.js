// A case is a function and what it must give. A thrown error gives its name.
export const attempt = async (fn) => { try { return await fn(); } catch (e) { return e.name; } };
export const all = (...fns) => Promise.all(fns.map(attempt));
export const bytes = (...values) => new Uint8Array(values);
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// checking returns the handler that runs cases, and reports those that fail.
export const checking = (cases) => ({
  async fetch(request) {
    const faults = [];
    for (const [name, [run, expected]] of Object.entries(cases)) {
      const stuck = sleep(3_000).then(() => "never finished");
      const got = JSON.stringify(await Promise.race([(async () => run(request))().catch(String), stuck])), want = JSON.stringify(expected);
      if (got !== want) faults.push(`${name}:\n   got ${got}\n  want ${want}`);
    }
    return new Response(faults.join("\n") || "all passed");
  },
});
