import assert from "node:assert/strict";
import { rm } from "node:fs/promises";
import { signIn } from "./browser.mts";
import { admin, anonymously, press, scenario, see, store } from "./scenario.mts";

scenario("the overview follows traffic, the loss of a drive and its healing", async (page) => {
  const figure = (label: string) => page.locator(".stat", { hasText: label });
  await admin("POST", "/buckets", { name: "busy" });
  await admin("PUT", "/buckets/busy/public", { public: true });
  await store("busy", "file", new Uint8Array(1 << 20));
  await signIn(page);
  await see(page, "Healthy");
  await see(figure("Can still lose"), "2 drives");

  await anonymously(`${process.env.AWS_ENDPOINT_URL}/busy/file`);
  await see(figure("Sent"), "1 MiB since start");

  const [{ path }] = (await (await admin("GET", "/status")).json()).drives;
  await rm(path, { recursive: true });
  await press(page, "Scrub");
  await see(page, /^Degraded$/);
  await see(page.getByRole("row", { name: path }), "offline");
  await see(figure("Can still lose"), "1 drive");

  await admin("POST", "/heal", { replace: [path] });
  await press(page, "Heal");
  await see(page, /The heal has ended: .* 0 lost/);
  await see(page, "Healthy");
});

scenario("a heal shows its progress, and a cluster what a node's loss would cost", async (page) => {
  // A real one is over too soon to be seen.
  const job = { kind: "heal", started: new Date(), done_bytes: 1 << 30, total_bytes: 2 ** 32 };
  const more = { job, node_risk: "writes may stop", last_scrub: { finished: new Date(), lost: 0, unavailable: 3 } };
  await page.route("**/status", async (route) => route.fulfill({ json: { ...(await (await route.fetch()).json()), ...more } }));
  await signIn(page);
  await see(page, "Of the nodes, writes may stop.");
  await see(page, /3 unavailable/);
  await see(page, "1 GiB of 4 GiB");
  assert.equal(await page.getByRole("progressbar", { name: "Healing" }).getAttribute("value"), "0.25");
});

scenario(
  "the theme follows the system's until it is switched",
  async (page) => {
    const dark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
    await signIn(page);
    assert.ok(await dark());
    await press(page, "Switch between light and dark");
    await page.reload();
    assert.ok(!(await dark()));
  },
  { colorScheme: "dark" },
);
