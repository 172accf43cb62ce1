// Reads the shop's site as a person would, from files and from a sub-path on loopback: browser.mjs FOLDER
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { assertAccessible } from "./accessible.mjs";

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
  await page.waitForURL(`${top}policies/gift-cards.html?*`);
  assert.match((await page.locator("article mark").allInnerTexts()).join(""), /gift card.* never expires/i);
  await assertAccessible(page);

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

async function search(top) {
  const { page, faults } = await open(top, { viewport: { width: 390, height: 500 } });
  const [box, panel, results] = [page.getByRole("searchbox"), page.locator(".found"), page.locator(".found li")];
  await page.goto(`${top}index.html`);
  assert((await box.boundingBox()).width > 180);
  await box.fill("order revenue tea");
  await panel.getByText(/^1\d pages$/).waitFor();
  assert.equal(await results.count(), 8);
  await panel.getByRole("button", { name: "Show more" }).click();
  await results.nth(9).getByRole("link").click();
  await page.waitForURL(/show=/);
  await page.goBack();
  await results.nth(9).waitFor();
  assert.equal(await box.inputValue(), "order revenue tea");

  await results.getByRole("link").last().focus();
  await page.keyboard.press("Tab");
  await panel.waitFor({ state: "hidden" });
  await box.click();
  await panel.waitFor();
  await page.keyboard.press("Escape");
  await panel.waitFor({ state: "hidden" });

  await box.fill('"damaged parcel"');
  await page.keyboard.press("Enter");
  await page.waitForURL(`${top}policies/refunds.html?*`);
  const { y } = await page.locator("article mark", { hasText: "A damaged parcel is replaced" }).boundingBox();
  assert(y > 56 && y < 480, `the sentence is at ${y}`);

  await box.fill("Shipping");
  await results.first().getByRole("link", { name: "Shipping" }).waitFor();
  execSync("printf 'Shipping by aardvark.' > wiki/aardvark.md; okf-site --review --out public wiki; rm wiki/aardvark.md", { stdio: "ignore" });
  await box.fill("aardvark");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${top}aardvark.html?*`);
  execSync("okf-site --review --out public wiki", { stdio: "ignore" });
  assert.deepEqual(faults, []);
}

async function readLater(top) {
  const { page } = await open(top);
  await page.clock.setFixedTime("2099-06-01");
  await page.goto(`${top}computations/revenue.html`);
  assert.match(await page.locator(".standing .warn").innerText(), /It expired on 1 January 2099/);
  assert.doesNotMatch(await page.locator(".contract").innerText(), /approved/);
  assert(await page.getByLabel("When should it be checked next?").isVisible());
  await page.goto(`${top}index.html`);
  assert.match(await page.locator(".health").innerText(), /3\s+Expired/);
  assert.match(await page.locator(".items li", { hasText: "What customers paid" }).innerText(), /Expired/);
}

async function answerAndLeave(top) {
  const { page } = await open(top);
  await page.goto(`${top}policies/gift-cards.html`, { waitUntil: "domcontentloaded" });
  await page.getByRole("button", { name: "Approve" }).evaluate((button, queue) => {
    button.click();
    location.href = queue;
  }, `${top}-/review.html`);
  await page.locator(".tray li", { hasText: "Gift cards: Approved" }).waitFor();
}

/** The page's policy is switched off, so that it is the cleaning which is tested. */
async function readHostile(top) {
  const { page, faults } = await open(top, { bypassCSP: true });
  await page.goto(`${top}hostile.html`);
  await page.getByRole("searchbox").fill("hostile");
  await page.locator(".found li").first().waitFor();
  const live = await page.evaluate(() => [...document.querySelectorAll("body *")].filter((it) =>
    it.matches("script, iframe:not([src$='/-/store.html']), object, embed, form:not(.controls *), style, base, meta, link")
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
    await search(top);
    await readLater(top);
    await answerAndLeave(top);
    await readHostile(top);
    await readWithoutScripts(top);
  }
} finally {
  await browser.close();
  server.close();
}
