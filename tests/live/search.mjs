// Types each line of stdin into a site's search, in a new tab of Chromium, and prints what it finds: search.mjs FOLDER
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const top = `${pathToFileURL(resolve(process.argv[2]))}/`;
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const page = await browser.newPage();
const loaded = new Set();
page.on("request", (it) => it.resourceType() === "script" && loaded.add(fileURLToPath(it.url())));
page.on("pageerror", (error) => console.error(error));

try {
  for await (const query of createInterface({ input: process.stdin })) {
    loaded.clear();
    await page.goto(`${top}index.html`);
    await page.getByRole("searchbox").fill(query);
    const count = await page.locator(".found [role=status]:visible").innerText();
    const bytes = [...loaded].reduce((sum, file) => sum + statSync(file).size, 0);
    const [results, more] = [page.locator(".found li"), page.getByRole("button", { name: "Show more" })];
    if (await more.isVisible()) {
      const shown = await results.count();
      await more.click();
      await page.waitForFunction((before) => history.state.shown > before || !document.querySelector(".found > button:not([hidden])"), shown);
    }
    const addresses = await results.getByRole("link").evaluateAll((links) => links.map((it) => it.href));
    const ids = addresses.map((it) => decodeURIComponent(it.slice(top.length).replace(/\.html\?.*/, "")));
    console.log(JSON.stringify({ query, count, ids, sentence: await results.locator("p").allInnerTexts().then(([it]) => it), bytes }));
  }
} finally {
  await browser.close();
}
