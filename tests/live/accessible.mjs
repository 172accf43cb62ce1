// What every page of a site must be, in a tab of Playwright or of Puppeteer.
import assert from "node:assert/strict";
import axe from "axe-core";

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const violations = JSON.parse(await page.evaluate("axe.run({ preload: false, iframes: false }).then((it) => JSON.stringify(it.violations))"));
  const serious = violations.filter((it) => ["serious", "critical"].includes(it.impact));
  assert.deepEqual(serious.map((it) => [page.url(), it.id, it.nodes[0].html]), []);
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${page.url()} is too wide`);
}
