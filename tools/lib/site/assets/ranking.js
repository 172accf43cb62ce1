// The pages for a query, in the order of `okf-search`, and the sentence of each that answers it best.
/* global parseQuery, wordsIn */
/* exported Ranking */

/** @typedef {{terms: Term[], forms: Set<string>, rarity: number, isLoose: boolean}} Sought */
/** @typedef {Piece & {sentence: string, marks: Word[]}} Hit */

// As in `postings.rs`.
const PLACES_IN_PIECE = 1 << 13;
/** A file name and an alias together earn less than this, and a title more. */
const OTHER_NAMES_BONUS = 0.75;

class Ranking {
  /** @type {Sought[]} */
  #sought = [];
  /** @type {Set<string>[][]} The forms of each word of each phrase. */
  #phrases = [];
  /** @type {Map<number, number[]>[]} For each phrase, the pieces of each page that may have it. */
  #pieces = [];
  /** @type {number[]} The pages that have not been looked at yet, the best first. */
  #waiting = [];
  /** @type {Hit[]} */
  hits = [];
  /** Whether all that wait are sure to be hits. The commonest words of a phrase are looked for only in the text. */
  isCountExact = true;

  /** @param {Dictionary} dictionary */
  constructor(dictionary) {
    this.dictionary = dictionary;
  }

  /**
   * @param {Dictionary} dictionary
   * @param {string} typed
   * @param {number} count How many hits to read.
   * @param {Set<string>} spared The words of a phrase whose places are not loaded. The commonest have by far the most.
   * @returns {Promise<Ranking>}
   */
  static async of(dictionary, typed, count, spared = dictionary.stop) {
    const [ranking, query] = [new Ranking(dictionary), parseQuery(typed, dictionary.stop, dictionary.asking)];
    await Promise.all([ranking.#lookUp(query), ranking.#findPhrases(query, spared)]);
    const scores = await ranking.#scores(query);
    const pages = [...scores.keys()].filter((page) => ranking.#pieces.every((it) => it.has(page)));
    const waiting = (ranking.#waiting = pages.sort((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0) || a - b));
    for (let read = 0; ranking.hits.length < count && waiting.length; ) {
      // If most lack the phrase, those places are less to load than the pages.
      if (read > 2 * count && !ranking.isCountExact) return Ranking.of(dictionary, typed, count, new Set());
      const next = waiting.splice(0, count - ranking.hits.length);
      ranking.hits.push(...(await Promise.all(next.map((page) => ranking.#read(page)))).flat());
      read += next.length;
    }
    return ranking;
  }

  get count() {
    return this.hits.length + this.#waiting.length;
  }

  /**
   * @param {string} key
   * @param {boolean} mayGoOn Whether the reader may still be typing it.
   */
  async #termsOf(key, mayGoOn = false) {
    const known = await this.dictionary.known(key);
    if (known.length) return known;
    const completed = mayGoOn ? await this.dictionary.completed(key) : [];
    return completed.length ? completed : this.dictionary.guessed(key);
  }

  /** @param {Query} query */
  async #lookUp(query) {
    const find = async (/** @type {Wanted} */ { key, isPrefix, isLoose = false, parts }) => {
      const isWhole = parts && (await this.dictionary.known(key)).length;
      const keys = parts && !isWhole ? parts : [key];
      const finding = keys.map((it) => (isPrefix ? this.dictionary.completed(it) : this.#termsOf(it, it === query.unfinished)));
      return (await Promise.all(finding)).filter((terms) => terms.length).map((terms) => ({ terms, isLoose }));
    };
    const found = (await Promise.all(query.wanted.map(find))).flat();
    // Two forms of a word count once.
    for (const { terms, isLoose } of new Map(found.map((it) => [it.terms.map(({ stem }) => stem).join(), it])).values()) {
      const pages = Math.max(new Set(terms.flatMap((it) => [...it.pages.keys()])).size, ...terms.map((it) => it.total));
      const rarity = Math.log1p((this.dictionary.index.pages - pages + 0.5) / (pages + 0.5));
      this.#sought.push({ terms, isLoose, rarity, forms: new Set(terms.flatMap((it) => it.forms)) });
    }
  }

  /**
   * @param {Query} query
   * @param {Set<string>} spared
   */
  async #findPhrases({ phrases }, spared) {
    for (const keys of phrases) {
      const isSpared = (/** @type {string} */ key) => spared.has(key) && keys.some((it) => !spared.has(it));
      const terms = await Promise.all(keys.map((key) => (isSpared(key) ? [] : this.#termsOf(key))));
      const places = await Promise.all(terms.map((own) => Promise.all(own.map((it) => this.dictionary.places(it)))));
      const offsets = [...keys.keys()].filter((at) => !isSpared(keys[at]));
      const startsIn = (/** @type {number} */ page) => {
        const each = offsets.map((at) => places[at].flatMap((it) => it.get(page) ?? []).map((place) => place - at));
        return each.reduce((starts, next) => starts.filter(Set.prototype.has, new Set(next)));
      };
      const pages = places[offsets[0]].flatMap((it) => [...it.keys()]);
      const piecesOf = (/** @type {number} */ page) => startsIn(page).map((it) => Math.floor((it + offsets[0]) / PLACES_IN_PIECE));
      this.#pieces.push(new Map(pages.map((it) => /** @type {const} */ ([it, piecesOf(it)])).filter(([, it]) => it.length)));
      this.#phrases.push(keys.map((key, at) => new Set([key, ...terms[at].flatMap((it) => it.forms)])));
      this.isCountExact &&= offsets.length === keys.length;
    }
  }

  /** @param {Query} query */
  async #scores(query) {
    const { shares, replaced, sources } = this.dictionary.index;
    /** @type {Map<number, number>} */
    const scores = new Map();
    const of = (/** @type {number} */ page) => scores.get(page) ?? 0;
    const firm = new Set();
    for (const { terms, rarity, isLoose } of this.#sought) {
      for (const page of new Set(terms.flatMap((it) => [...it.pages.keys()]))) {
        scores.set(page, of(page) + rarity * Math.max(...terms.map((it) => it.pages.get(page)?.score ?? 0)));
        if (!isLoose) firm.add(page);
      }
    }
    const best = [...scores.values()].reduce((a, b) => Math.max(a, b), 0);
    const isUnfinished = query.unfinished && !(await this.dictionary.known(query.unfinished)).length;
    const calledSo = (/** @type {string} */ name) => this.dictionary[isUnfinished ? "completed" : "term"](`=${name}`);
    const [named, asked] = await Promise.all([query.name, query.subject].map(calledSo));
    const isTitle = [...(named[0]?.pages.values() ?? [])].some((it) => it.score > OTHER_NAMES_BONUS);
    for (const page of [...scores.keys()]) {
      const bonuses = (isTitle ? [named] : [named, asked]).map((it) => it[0]?.pages.get(page)?.score ?? 0);
      scores.set(page, of(page) + best * Math.max(...bonuses));
      if (!firm.has(page)) scores.delete(page);
    }
    for (const [page, successor] of replaced) {
      if (of(page) && successor !== null) scores.set(successor, Math.max(of(successor), of(page)));
    }
    for (const [page, citing] of sources) {
      const written = Math.max(...citing.map(of));
      if (of(page) && written) scores.set(page, Math.min(of(page), written) * shares.source);
    }
    for (const [page] of replaced.filter(([it]) => of(it))) scores.set(page, of(page) * shares.replaced);
    return scores;
  }

  /**
   * @param {Word[]} words
   * @param {Set<string>[]} phrase
   */
  static #startOf(words, phrase) {
    return words.findIndex((_, start) => phrase.every((forms, at) => forms.has(words[start + at]?.key)));
  }

  /**
   * @param {number} page
   * @returns {Promise<Hit[]>} None if it lacks a phrase.
   */
  async #read(page) {
    let chosen;
    for (const [at, phrase] of this.#phrases.entries()) {
      let found;
      for (const number of new Set(this.#pieces[at].get(page))) {
        const { link, lines, fields } = await this.dictionary.piece(page, number);
        if ([link.title, ...lines, ...fields].some((line) => Ranking.#startOf(wordsIn(line), phrase) >= 0)) found = number;
        if (found !== undefined) break;
      }
      if (found === undefined) return [];
      chosen ??= found;
    }
    chosen ??= this.#richestPiece(page);
    const piece = await this.dictionary.piece(page, chosen);
    const segmenter = new Intl.Segmenter([], { granularity: "sentence" });
    const judged = (/** @type {string[]} */ lines, /** @type {number} */ share) =>
      lines.flatMap((line) => [...segmenter.segment(line)].map((it) => this.#judge(it.segment.trim(), share)));
    const sentences = [...judged(piece.lines, 1), ...judged(piece.fields, 0.5)];
    const best = sentences.reduce((a, b) => (b.score > a.score ? b : a), { sentence: "", marks: [], score: -1 });
    return [{ ...piece, ...best }];
  }

  /**
   * The piece in which the rarest terms first stand.
   * @param {number} page
   */
  #richestPiece(page) {
    const worth = new Map([[0, 0]]);
    for (const { terms, rarity } of this.#sought) {
      const piece = terms.map((it) => it.pages.get(page)?.piece).find((it) => it !== undefined);
      if (piece !== undefined) worth.set(piece, (worth.get(piece) ?? 0) + rarity);
    }
    return [...worth].reduce((a, b) => (b[1] > a[1] ? b : a))[0];
  }

  /**
   * @param {string} sentence
   * @param {number} share
   */
  #judge(sentence, share) {
    const words = wordsIn(sentence);
    // A pair of characters, a version and a name with an underscore are terms too.
    const runs = words.flatMap((word, at) => [word, ...words.slice(at + 1, at + 3).flatMap(({ start, end }, more) =>
      start - words[at + more].end > 1 ? [] : [{ key: sentence.slice(word.start, end).toLowerCase(), start: word.start, end }])]);
    const found = this.#sought.map((it) => ({ ...it, marks: runs.filter(({ key }) => it.forms.has(key)) }));
    const phrases = this.#phrases.flatMap((phrase) => {
      const start = Ranking.#startOf(words, phrase);
      return start < 0 ? [] : [{ ...words[start], end: words[start + phrase.length - 1].end }];
    });
    const rarities = found.reduce((sum, it) => sum + (it.marks.length ? it.rarity : 0), 0);
    // Prose says more than a heading or a label.
    const score = share * (1 + 10 * phrases.length) * (rarities + 1e-6) * (/[.!?。！？]$/.test(sentence) ? 1 : 0.9);
    const marks = [...phrases, ...found.flatMap((it) => (it.isLoose ? [] : it.marks))];
    return { sentence, score, marks: marks.sort((a, b) => a.start - b.start || b.end - a.end) };
  }
}
