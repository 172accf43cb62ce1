// Where a reviewer's answers are kept. Firefox gives each file on a disk a storage of its own, so the pages of a site that
// is opened from files all keep theirs through a frame of `store.html`.
/* global OWN_FOLDER, element */
/* exported keep */

/** @typedef {{about: string, says: string, answer: Record<string, unknown>, sentBy?: string}} Kept */
/** @typedef {{by: string, answers: Record<string, Kept>}} Store */
/** @typedef {{by?: string, answers?: Record<string, Kept | null>}} Amendment Null takes an answer back. */

const STORE = `${OWN_FOLDER}store.html`;
const isOnDisk = location.protocol === "file:";

/**
 * @param {Amendment} amendment
 * @returns {Store | null} Null if the browser keeps nothing.
 */
const amend = ({ by, answers }) => {
  try {
    /** @type {Store} */
    const old = JSON.parse(localStorage.getItem(STORE) ?? "null") ?? { by: "", answers: {} };
    const kept = Object.entries({ ...old.answers, ...answers }).flatMap(([key, it]) => (it ? [[key, it]] : []));
    const store = { by: by ?? old.by, answers: Object.fromEntries(kept) };
    localStorage.setItem(STORE, JSON.stringify(store));
    return store;
  } catch {
    return null;
  }
};

/**
 * Notes what is on its way to the frame, so that nothing is lost if the reviewer leaves the page at once.
 * @param {(waiting: Amendment[]) => Amendment[]} change
 */
const underway = (change) => {
  try {
    const waiting = change(JSON.parse(sessionStorage.getItem(STORE) ?? "[]"));
    sessionStorage.setItem(STORE, JSON.stringify(waiting));
    return waiting;
  } catch {
    return change([]);
  }
};

/** @type {Promise<Window | null> | undefined} */
let frame;

/**
 * Amends what is kept, and gives all of it.
 * @param {Amendment} amendment
 * @returns {Promise<Store | null>}
 */
const keep = async (amendment) => {
  if (!isOnDisk) return amend(amendment);
  frame ??= new Promise((resolve) => {
    const made = element("iframe", { src: STORE, hidden: true, onload: () => resolve(made.contentWindow) });
    document.body.append(made);
  });
  const [{ port1, port2 }, sent] = [new MessageChannel(), underway((waiting) => [...waiting, amendment])];
  (await frame)?.postMessage(sent, "*", [port2]);
  const { data } = await new Promise((resolve) => (port1.onmessage = resolve));
  underway((waiting) => (JSON.stringify(waiting) === JSON.stringify(sent) ? [] : waiting));
  return data;
};

// No page on the web can frame a file, so whoever asks here is on this disk too.
if (isOnDisk && location.href === STORE) {
  addEventListener("message", ({ data, ports }) => ports[0]?.postMessage(data.map(amend).at(-1)));
}
