// Reviews the shop through the controls of its site, opened from files: review.mjs BROWSER FOLDER DOWNLOADS
// Playwright drives only a Firefox of its own making, so this one uses Puppeteer.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { assertAccessible } from "./accessible.mjs";

const [name, top, downloads] = [process.argv[2], `${pathToFileURL(resolve(process.argv[3]))}/`, resolve(process.argv[4])];
const LAUNCHES = {
  chromium: {
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: process.getuid?.() === 0 ? ["--no-sandbox"] : [],
    downloadBehavior: { policy: "allow", downloadPath: downloads },
  },
  firefox: {
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
    extraPrefsFirefox: {
      // Puppeteer turns this off, and people have it on: each file then has a storage of its own.
      "security.fileuri.strict_origin_policy": true,
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
    },
  },
};
const browser = await puppeteer.launch({ ...LAUNCHES[name], defaultViewport: { width: 1280, height: 800 } });
const page = await browser.newPage();
const faults = [];
page.on("pageerror", (it) => faults.push(it.message));

const click = (within, tag, words) => page.locator(`${within} ${tag}::-p-text(${words})`).click();
const says = (within, words) => page.waitForSelector(`${within} ::-p-text(${words})`);
const about = (page) => `.controls[data-key="page ${page}.md"]`;

async function type(within, words) {
  await page.locator(within).click();
  await page.keyboard.type(words);
}

async function search() {
  await page.goto(`${top}index.html`);
  await assertAccessible(page);
  await type(".search input", "how long does a gift card last");
  await says(".found", "Gift cards");
  await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
  await page.waitForSelector("article mark");
}

async function answerOnPages() {
  await click(about("policies/gift-cards"), "button", "Approve");
  await says(about("policies/gift-cards"), "Your answer: Approved");
  await page.locator(".prose [data-cite]").click();
  await click(":popover-open", "summary", "The source itself is wrong");
  await type(":popover-open textarea", "Gift cards expire after five years.");
  await click(":popover-open", "button", "Correct the source");
  await says(":popover-open", "Your answer: Corrected");
  await assertAccessible(page);

  await page.goto(`${top}guides/publishing.html`);
  await click(about("guides/publishing"), "summary", "Something is wrong");
  await type(`${about("guides/publishing")} textarea`, "Name who may publish / when.");
  await click(about("guides/publishing"), "button", "Send back");
  await says(about("guides/publishing"), "Your answer: Sent back");
  await assertAccessible(page);
}

async function answerInQueue() {
  await page.goto(`${top}-/review.html`);
  await says(".tray", "Name who may publish / when.");
  await click(".dispute", "button", "Refund policy");
  await says(".change del", "recorded");
  await click(about("tables/orders"), "button", "Approve");
  await click(about("metrics/margin"), "button", "Approve");
  await says(about("tables/orders"), "Your answer: Approved");
  assert.equal(await page.$eval(`${about("metrics/margin")} [role=status]`, (it) => it.textContent), "", "it needs a date");
  await page.$eval(`${about("metrics/margin")} input`, (it) => (it.value = "2098-05-01"));
  await click(about("metrics/margin"), "button", "Approve");
  await says(".tray", "Approved until 2098-05-01");
  await page.reload();
  await says(about("metrics/margin"), "Approved until 2098-05-01");
}

async function send() {
  await type(".tray input", "Zoë Adler");
  await click(".tray", "button", "Copy for a message");
  await says(".tray", "into a message");
  assert.equal(JSON.parse(await page.$eval(".tray textarea", (it) => it.value)).answers.length, 6);
  await assertAccessible(page);
  await click(".tray", "button", "Download the file");
  for (let tries = 0; !/^review-[\d-]+\.json$/.test(readdirSync(downloads).join()); tries++) {
    assert(tries < 100, "nothing was downloaded");
    await setTimeout(100);
  }
}

try {
  for (const step of [search, answerOnPages, answerInQueue, send]) await step();
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
