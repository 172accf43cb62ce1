// From text to words, as `analyse::scan` and `Query::parse` go about it.
/* exported wordsIn, parseQuery */

/** @typedef {{key: string, start: number, end: number}} Word */
/**
 * @typedef {object} Wanted A word to look for.
 * @property {string} key
 * @property {boolean} [isPrefix]
 * @property {boolean} [isLoose] One character of a longer word, which ranks a page but does not make it a result.
 * @property {string[]} [parts] What to look for if no page has the whole.
 */
/** @typedef {{wanted: Wanted[], phrases: string[][], name: string, subject: string, unfinished?: string}} Query */

const SYLLABLES = "\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uac00-\\ud7a3\\u{20000}-\\u{2ffff}";
const SYLLABLE = new RegExp(`^[${SYLLABLES}]`, "u");
const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const SIGNS = "(?:\\+\\+|#(?![a-zA-Z0-9]))";
const WORD = new RegExp(`(?=${LETTER})[${SYLLABLES}]|(?<!\\w)[a-zA-Z]${SIGNS}|(?:(?![${SYLLABLES}])${LETTER})+`, "gu");
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]|[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06dc]|\u0640/g;
const QUOTED = /["“”„«「『]([^"“”„«»「」『』]+)["“”»」』]/g;
/** @type {Record<string, string>} */
const PLAIN = { ß: "ss", ς: "σ", ø: "o", ł: "l", ı: "i", đ: "d", œ: "oe" };

/** @param {string} text */
const fold = (text) => {
  const bare = text.normalize("NFKD").replace(OPTIONAL_MARKS, "").normalize("NFC").toLowerCase();
  return bare.replace(/[ßςøłıđœ]/g, (letter) => PLAIN[letter]);
};

/**
 * In a script that has no spaces, each character is a word.
 * @param {string} text
 * @returns {Word[]}
 */
const wordsIn = (text) =>
  [...text.matchAll(WORD)].map((it) => ({ key: fold(it[0]), start: it.index, end: it.index + it[0].length }));

/** @param {string} text */
const keysIn = (text) => wordsIn(text).map((it) => it.key);

/**
 * The characters of such scripts, and the pairs of them.
 * @param {string} text
 * @param {Set<string>} asking
 * @returns {Wanted[]}
 */
const syllablesIn = (text, asking) => {
  const syllables = wordsIn(text).filter((it) => SYLLABLE.test(it.key));
  const pairs = syllables.slice(1).flatMap((it, at) => (syllables[at].end === it.start ? [[syllables[at].key, it.key]] : []));
  const segments = [...new Intl.Segmenter([], { granularity: "word" }).segment(text)].map((it) => keysIn(it.segment));
  const isTelling = (/** @type {string[]} */ keys) => keys.some((it) => !asking.has(it));
  const hasWord = segments.some((it) => it.length > 1 && isTelling(it));
  const onlyAsks = !isTelling(keysIn(text));
  return [
    ...syllables.map(({ key }) => ({ key, isLoose: hasWord || (asking.has(key) && !onlyAsks) })),
    ...pairs.map((keys) => ({ key: keys.join(""), isLoose: !isTelling(keys) && !onlyAsks })),
  ];
};

/**
 * @param {string} typed
 * @param {Set<string>} stop The words that tell no pages apart.
 * @param {Set<string>} asking Those, and the others that only put a question.
 * @returns {Query}
 */
const parseQuery = (typed, stop, asking) => {
  const text = typed.normalize("NFKC");
  const isTelling = (/** @type {string} */ key) => !stop.has(key);
  /** @type {Wanted[]} */
  const wanted = [];
  const take = (/** @type {Wanted} */ it) => {
    wanted.push(it);
    return " ";
  };
  const rest = text
    .replace(new RegExp(`(?<!\\*\\S*)(${LETTER}+)\\*(?!\\*)`, "gu"), (_, word) => take({ key: fold(word), isPrefix: true }))
    .replace(/\d+(\.\d+)+/g, (number) => take({ key: number, parts: number.split(".") }));
  for (const { key, start, end } of wordsIn(rest).filter((it) => !SYLLABLE.test(it.key) && isTelling(it.key))) {
    const humps = rest.slice(start, end).split(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/).map(fold);
    wanted.push({ key, parts: humps.length > 1 ? humps.filter((it) => it.length > 1 && isTelling(it)) : undefined });
  }
  const compounds = rest.match(new RegExp(`[a-zA-Z0-9]+(_+[a-zA-Z0-9]+)+|[a-zA-Z0-9]{2,}${SIGNS}`, "g")) ?? [];
  wanted.push(...compounds.map((it) => ({ key: fold(it) })), ...syllablesIn(rest, asking));
  const keys = keysIn(text);
  const tells = (/** @type {string} */ key) => !asking.has(key);
  return {
    wanted: wanted.length ? wanted : keys.map((key) => ({ key })),
    phrases: [...text.matchAll(QUOTED)].map((it) => keysIn(it[1])).filter((it) => it.length),
    name: keys.join(" "),
    subject: keys.slice(Math.max(0, keys.findIndex(tells)), keys.findLastIndex(tells) + 1).join(" "),
    unfinished: wordsIn(text).find((it) => it.end === text.length && !SYLLABLE.test(it.key))?.key,
  };
};
