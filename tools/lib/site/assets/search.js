// Search as you type. It loads the list of shards, the shards that hold the query's words, and the pages that it shows.
"use strict";

/** @typedef {[word: string, pagesAndScores: number[]][]} Shard */
/** @typedef {[title: string, href: string, text: string, badges: {tone: string, text: string}[]]} Page */

(() => {
  const SHOWN = 8;
  const MOST_WORDS = 6;
  const UNSPACED = /([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\u{20000}-\u{2ffff}])/gu;
  const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]|[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc]|\u0640/g;
  /** @type {Record<string, string>} */
  const PLAIN = { ß: "ss", ς: "σ", ø: "o", ł: "l", ı: "i", đ: "d", œ: "oe" };

  const home = /** @type {HTMLScriptElement} */ (document.currentScript).src;
  const box = /** @type {HTMLElement} */ (document.querySelector(".bar .search"));
  const input = /** @type {HTMLInputElement} */ (box.querySelector("input"));
  const found = /** @type {HTMLElement} */ (box.querySelector(".found"));
  const [status, list] = found.children;

  /** @type {Map<string, Promise<unknown>>} */
  const files = new Map();
  /** @type {Map<string, (data: unknown) => void>} */
  const waiting = new Map();
  Object.assign(window, {
    okfLoaded: (/** @type {string} */ name, /** @type {unknown} */ data) => waiting.get(name)?.(data),
  });

  /**
   * A page opened from a file may not fetch, so each file of data is a script.
   * @param {string} name
   */
  function load(name) {
    if (!files.has(name)) {
      files.set(name, new Promise((resolve, reject) => {
        waiting.set(name, resolve);
        const src = new URL(`search/${name}.js`, home).href;
        document.head.append(Object.assign(document.createElement("script"), { src, onerror: reject }));
      }).catch((error) => {
        files.delete(name);
        throw error;
      }));
    }
    return files.get(name);
  }

  /** @param {string} text */
  function fold(text) {
    const bare = text.normalize("NFKD").replace(OPTIONAL_MARKS, "").normalize("NFC").toLowerCase();
    return bare.replace(/[ßςøłıđœ]/g, (letter) => PLAIN[letter]);
  }

  /** @param {string} text */
  function wordsOf(text) {
    return fold(text).replace(UNSPACED, " $1 ").match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  }

  /**
   * So that "refunds" also finds "refunded".
   * @param {string} word
   */
  function stemOf(word) {
    return word.replace(/(?<=.{4})(ies|ing|ed|es|s|y)$/, "");
  }

  /**
   * The score of each page that has the word or, for less, another with its beginning.
   * @param {string} word
   */
  async function scoresFor(word) {
    const firsts = /** @type {string[]} */ (await load("shards"));
    const stem = stemOf(word);
    const numbers = [stem, word].map((it) => Math.max(0, firsts.findLastIndex((first) => first <= it)));
    if (firsts[numbers[1] + 1]?.startsWith(stem)) numbers.push(numbers[1] + 1);
    const shards = await Promise.all([...new Set(numbers)].map((number) => load(`words-${number}`)));
    const matches = /** @type {Shard[]} */ (shards).flat().filter(([other]) => other.startsWith(stem));
    // A rare word that only starts alike must not outweigh the usual one.
    const commonest = Math.max(...matches.map(([, pages]) => pages.length));
    /** @type {Map<number, number>} */
    const scores = new Map();
    for (const [other, pages] of matches) {
      const share = other === word ? 1 : 0.7 * (pages.length / commonest) ** 0.4;
      for (let at = 0; at < pages.length; at += 2) {
        scores.set(pages[at], Math.max(scores.get(pages[at]) ?? 0, pages[at + 1] * share));
      }
    }
    return scores;
  }

  /**
   * The best pages, those with the most of the words first.
   * @param {string[]} words
   */
  async function rank(words) {
    /** @type {Map<number, number>} */
    const totals = new Map();
    for (const scores of await Promise.all(words.map(scoresFor))) {
      for (const [page, score] of scores) totals.set(page, (totals.get(page) ?? 0) + 100 + score);
    }
    return [...totals].sort((a, b) => b[1] - a[1]).slice(0, SHOWN).map(([page]) => page);
  }

  /**
   * @param {string} tag
   * @param {object} properties
   */
  function element(tag, properties) {
    return Object.assign(document.createElement(tag), properties);
  }

  /**
   * The stretch of a text with the most of the words, and those marked.
   * @param {string} text
   * @param {string[]} words
   */
  function snippet(text, words) {
    const pieces = text.replace(UNSPACED, "\0$1\0").split(/\0|(?<=[^\p{L}\p{N}\p{M}])/u);
    const stems = words.map(stemOf);
    const which = pieces.map((piece) => stems.findIndex((stem) => fold(piece).startsWith(stem)));
    const richness = which.map((word, at) => (word < 0 ? 0 : new Set(which.slice(at, at + 22)).add(-1).size));
    const start = Math.max(0, richness.indexOf(Math.max(...richness)) - 6);
    const shown = pieces.slice(start, start + 32).map((piece, at) =>
      which[start + at] < 0 ? piece : element("mark", { textContent: piece }));
    const paragraph = element("p", {});
    paragraph.append(start > 0 ? "…" : "", ...shown, start + 32 < pieces.length ? "…" : "");
    return paragraph;
  }

  /**
   * @param {number} number
   * @param {string[]} words
   */
  async function item(number, words) {
    const [title, href, text, badges] = /** @type {Page} */ (await load(`${Math.floor(number / 1000)}/${number}`));
    const row = element("li", {});
    row.append(
      element("a", { href: new URL(`../${href}`, home).href, textContent: title }),
      ...badges.flatMap((it) => [" ", element("span", { className: `badge ${it.tone}`, textContent: it.text })]),
      snippet(text, words),
    );
    return row;
  }

  async function search() {
    const query = input.value;
    const words = [...new Set(wordsOf(query))].sort((a, b) => b.length - a.length).slice(0, MOST_WORDS);
    try {
      const pages = words.length ? await rank(words) : [];
      if (query !== input.value) return;
      const rows = await Promise.all(pages.map((page) => item(page, words)));
      if (query !== input.value) return;
      list.replaceChildren(...rows);
      status.textContent = rows.length ? "The best matches" : "No page has those words.";
    } catch {
      list.replaceChildren();
      status.textContent = "The search could not be loaded.";
    }
    found.hidden = !words.length;
  }

  let pause = 0;
  input.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(search, 150);
  });
  box.addEventListener("keydown", (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const at = stops.findIndex((it) => it === document.activeElement);
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
      event.preventDefault();
    } else if (event.key === "Enter" && at === 0 && !found.hidden) {
      stops[1]?.click();
    } else if (event.key === "Escape") {
      input.focus();
      found.hidden = true;
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && document.activeElement !== input) {
      input.focus();
      event.preventDefault();
    }
  });
  document.addEventListener("click", (event) => {
    if (!event.composedPath().includes(box)) found.hidden = true;
  });
  box.hidden = false;
})();
