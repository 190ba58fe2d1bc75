// Saves pictures of the console's pages: light, dark, and on a phone.
//
//   eval "$(ledge env)"; node --experimental-strip-types screenshots.mts FOLDER / /buckets /usage

import { join } from "node:path";
import { launch, open, origin, signIn } from "./browser.mts";

const SETTLE_MS = 700;
const LOOKS = {
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
} as const;

const [folder, ...routes] = process.argv.slice(2);
const browser = await launch();
try {
  for (const [look, options] of Object.entries(LOOKS)) {
    const { page, faults } = await open(browser, options);
    const save = async (name: string) => {
      await page.waitForTimeout(SETTLE_MS);
      await page.screenshot({ path: join(folder, `${name}-${look}.png`), fullPage: true });
    };
    await save("sign-in");
    await signIn(page);
    for (const route of routes) {
      await page.goto(`${origin}/#${route}`);
      await save(route.match(/\w+/g)?.join("-") ?? "overview");
    }
    for (const fault of faults) console.error(`${look}: ${fault}`);
    await page.context().close();
  }
} finally {
  await browser.close();
}
