// Reads the shop's site as a person would, from files and from a sub-path on loopback: browser.mjs FOLDER
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const folder = resolve(process.argv[2]);
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };
const server = createServer((request, response) => {
  const path = decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname);
  readFile(folder + path.replace(/^\/team\/wiki(?=\/)|.*/, (found) => (found === "/team/wiki" ? "" : "/none"))).then(
    (bytes) => response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "" }).end(bytes),
    () => response.writeHead(404).end(),
  );
}).listen(0, "127.0.0.1");
await once(server, "listening");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

/** A tab that notes every error and dialogue, and stops any request that would leave the site. */
async function open(top, options) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("console", (it) => it.type() === "error" && faults.push(it.text()));
  page.on("pageerror", (it) => faults.push(it.message));
  page.on("dialog", (it) => faults.push(`ran: ${it.message()}`) && it.dismiss());
  await page.route((url) => !url.href.startsWith(top), (route) => faults.push(route.request().url()) && route.abort());
  return { page, faults };
}

async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  const serious = violations.filter((it) => ["serious", "critical"].includes(it.impact));
  assert.deepEqual(serious.map((it) => [page.url(), it.id, it.nodes[0].html]), []);
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${page.url()} is too wide`);
}

async function read(top, options) {
  const { page, faults } = await open(top, options);
  await page.goto(`${top}index.html`);
  await assertAccessible(page);

  await page.keyboard.press("/");
  await page.keyboard.type("gift car");
  await page.locator(".found li", { hasText: "never expires" }).locator("mark").first().waitFor();
  await assertAccessible(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${top}policies/gift-cards.html`);

  await page.locator(".prose [data-cite]").first().focus();
  await page.keyboard.press("Enter");
  assert.match(await page.getByRole("dialog").innerText(), /Source unchanged[^]*sources\/handbook\.md, line[^]*never expire/);
  await page.keyboard.press("Escape");

  await page.locator(".prose").getByRole("link", { name: "refund policy" }).click();
  await page.waitForURL(`${top}policies/refunds.html`);
  assert.match(await page.locator(".dispute").innerText(), /30 days[^]*Support guide[^]*14 days/);
  await assertAccessible(page);
  await page.locator(".dispute a").click();
  await page.waitForURL(`${top}guides/support.html`);
  assert.match(await page.locator(".dispute").innerText(), /14 days[^]*Refund policy[^]*30 days/);

  for (const other of ["-/review", "-/tags", "policies/index", "computations/revenue", "policies/shipping"]) {
    await page.goto(`${top}${other}.html`);
    await assertAccessible(page);
  }
  await page.locator(".prose [data-cite].warn").last().click();
  assert.match(await page.getByRole("dialog").innerText(), /It said[^]*40 euros[^]*It says now[^]*55 euros/);
  await assertAccessible(page);
  assert.deepEqual(faults, []);
}

/** The page's policy is switched off, so that it is the cleaning which is tested. */
async function readHostile(top) {
  const { page, faults } = await open(top, { bypassCSP: true });
  await page.goto(`${top}hostile.html`);
  await page.getByRole("searchbox").fill("hostile");
  await page.locator(".found li").first().waitFor();
  const live = await page.evaluate(() => [...document.querySelectorAll("body *")].filter((it) =>
    it.matches("script, iframe, object, embed, form, style, base, meta, link")
    || [...it.attributes].some(({ name, value }) => /^on|^style$/.test(name) || /^\s*(javascript:|data:text)/i.test(value)),
  ).map((it) => it.outerHTML));
  assert.deepEqual([...live, ...faults], []);
}

async function readWithoutScripts(top) {
  const { page } = await open(top, { javaScriptEnabled: false });
  await page.goto(`${top}policies/gift-cards.html`);
  await page.locator(".prose [data-cite]").first().click();
  assert(await page.getByRole("dialog").isVisible());
}

try {
  const [files, served] = [`${pathToFileURL(folder)}/`, `http://127.0.0.1:${server.address().port}/team/wiki/`];
  await read(files, { viewport: { width: 1280, height: 800 } });
  await read(served, { viewport: { width: 390, height: 800 }, colorScheme: "dark" });
  for (const top of [files, served]) {
    await readHostile(top);
    await readWithoutScripts(top);
  }
} finally {
  await browser.close();
  server.close();
}
