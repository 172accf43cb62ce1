// Reading the files that `search/mod.rs` writes. Only those that a query needs are loaded.
/* global OWN_FOLDER, element */
/* exported Dictionary */

/** @typedef {{stems?: string[], forms?: string[], total?: number, list?: string}} Entry */
/** @typedef {{score: number, piece: number}} Posting */
/** @typedef {{stem: string, forms: string[], total: number, pages: Map<number, Posting>}} Term */
/** @typedef {{tone: string, text: string}} Badge */
/** @typedef {{link: {title: string, href: string, badges: Badge[], expires?: string}, folder: string, lines: string[], fields: string[]}} Piece */
/**
 * @typedef {object} Index
 * @property {number} pages
 * @property {string[]} firsts The least key of each shard.
 * @property {[cut: string, put: string][]} endings
 * @property {string[]} stop
 * @property {string[]} asking
 * @property {[page: number, successor: number | null][]} replaced
 * @property {[page: number, citing: number[]][]} sources
 * @property {{replaced: number, source: number}} shares
 */

// As in `dictionary.rs` and `mod.rs`.
const [FIRST_LAST, LASTS, FIRST_LEADING, LEADINGS] = [35, 56, 93, 32];
const SCORE_STEP = 2.2 / (LASTS * LEADINGS - 1);
const PAGES_IN_FOLDER = 1000;
/** The words that a prefix is taken to be the start of, the shortest first. */
const MOST_COMPLETIONS = 12;

/** @type {Map<string, unknown>} */
const arrived = new Map();
Object.assign(window, { okfLoaded: arrived.set.bind(arrived) });

/**
 * A page opened from a file may not fetch, so each file of data is a script.
 * @param {string} name
 * @returns {Promise<unknown>}
 */
const loadData = (name, query = "") =>
  new Promise((resolve, reject) => {
    const script = element("script", { src: `${OWN_FOLDER}search/${name}.js${query}`, onerror: reject });
    script.onload = () => {
      script.remove();
      resolve(arrived.get(name));
    };
    document.head.append(script);
  });

/** @param {string} digits */
const numbersIn = (digits) => {
  const numbers = [];
  let leading = 0;
  for (let at = 0; at < digits.length; at++) {
    const code = digits.charCodeAt(at);
    if (code < FIRST_LEADING) numbers.push(leading * LASTS + code - FIRST_LAST);
    leading = code < FIRST_LEADING ? 0 : leading * LEADINGS + code - FIRST_LEADING;
  }
  return numbers;
};

class Dictionary {
  /** @type {Dictionary | undefined} */
  static #last;
  /** @type {Map<string, Promise<unknown>>} */
  #files = new Map();

  /** That of the site as it is now, which may have been built again since this tab was opened. */
  static async current() {
    const version = /** @type {string} */ (await loadData("version", `?${Date.now()}`));
    if (Dictionary.#last?.version !== version) {
      Dictionary.#last = new Dictionary(version, /** @type {Index} */ (await loadData(`${version}/index`)));
    }
    return Dictionary.#last;
  }

  /**
   * @param {string} version
   * @param {Index} index
   */
  constructor(version, index) {
    this.version = version;
    this.index = index;
    this.stop = new Set(index.stop);
    this.asking = new Set([...index.stop, ...index.asking]);
  }

  /** @param {string} name */
  #load(name) {
    if (!this.#files.has(name)) {
      const loading = loadData(`${this.version}/${name}`);
      loading.catch(() => this.#files.delete(name));
      this.#files.set(name, loading);
    }
    return this.#files.get(name);
  }

  /**
   * @param {string} key
   * @param {number} further How many shards on from the one that would have the key.
   */
  async #shard(key, further = 0) {
    const number = this.index.firsts.findLastIndex((first) => first <= key) + further;
    return /** @type {[string, Entry][]} */ (await this.#load(`words/${number}`));
  }

  /** @param {string} key */
  async #entry(key) {
    return (await this.#shard(key)).find(([own]) => own === key)?.[1];
  }

  /**
   * @param {string} stem Or `=NAME`.
   * @returns {Promise<Term[]>} One, or none.
   */
  async term(stem) {
    const entry = await this.#entry(stem);
    if (!entry?.list) return [];
    const [numbers, pages] = [numbersIn(entry.list), new Map()];
    for (let at = 0, page = 0; at < numbers.length; at += 3) {
      pages.set((page += numbers[at]), { score: numbers[at + 1] * SCORE_STEP, piece: numbers[at + 2] });
    }
    return [{ stem, forms: [stem, ...(entry.forms ?? [])], total: entry.total ?? pages.size, pages }];
  }

  /**
   * The terms of a word that some page has.
   * @param {string} key
   */
  async known(key) {
    const stems = (await this.#entry(key))?.stems ?? [key];
    return (await Promise.all(stems.map((it) => this.term(it)))).flat();
  }

  /**
   * The term of a form that no page has. It loses an ending as other words did, or else a letter or two.
   * @param {string} key
   */
  async guessed(key) {
    const fitting = this.index.endings.filter(([cut]) => key.endsWith(cut) && key.length - cut.length > 2);
    const stems = fitting.map(([cut, put]) => key.slice(0, key.length - cut.length) + put);
    // "Dipping" is not "dipp".
    stems.push(...stems.map((it) => it.replace(/([bdfgmnprt])\1$/, "$1")));
    const shorter = /\d/.test(key) ? [] : [key.slice(0, -1), key.slice(0, -2)].filter((it) => it.length > 4);
    for (const stem of new Set([...stems, ...shorter])) {
      const terms = await this.term(stem);
      if (terms.length) return terms;
    }
    return [];
  }

  /**
   * The terms of the words that start so.
   * @param {string} prefix
   */
  async completed(prefix) {
    const goesOn = this.index.firsts.find((first) => first > prefix)?.startsWith(prefix);
    const entries = (await Promise.all([0, 1].slice(0, goesOn ? 2 : 1).map((it) => this.#shard(prefix, it)))).flat();
    const fitting = entries.filter(([key]) => key.startsWith(prefix)).sort(([a], [b]) => a.length - b.length);
    const stems = new Set(fitting.flatMap(([key, entry]) => entry.stems ?? [key]));
    return (await Promise.all([...stems].slice(0, MOST_COMPLETIONS).map((it) => this.term(it)))).flat();
  }

  /**
   * Where a term stands in each of its pages.
   * @param {Term} term
   */
  async places(term) {
    const steps = numbersIn((await this.#entry(`@${term.stem}`))?.list ?? "").values();
    /** @type {Map<number, number[]>} */
    const places = new Map();
    for (const page of term.pages.keys()) {
      const own = [];
      for (let place = 0, step; (step = steps.next().value); ) own.push((place += step));
      places.set(page, own);
    }
    return places;
  }

  /**
   * @param {number} page
   * @param {number} piece
   */
  async piece(page, piece) {
    return /** @type {Piece} */ (await this.#load(`${Math.floor(page / PAGES_IN_FOLDER)}/${page}-${piece}`));
  }
}
