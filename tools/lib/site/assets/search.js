// The search box. Its query stands in the address, so that Back and a shared link find the same results.
/* global OWN_FOLDER, all, element, hasCome, Dictionary, Ranking */

const SHOWN_AT_ONCE = 8;
const TYPING_PAUSE = 150;
/** The letters of a sentence that a result shows, and how many of them come before the first mark. */
const [SNIPPET, BEFORE_MARK] = [200, 50];
/** So much of a sentence stands in the address of a result. */
const LONGEST_SHOWN = 400;

const [box] = all(".bar .search");
const input = /** @type {HTMLInputElement} */ (box.querySelector("input"));
const [panel] = all(".found", box);
const [summary, results, more] = all(":scope > *", panel);

/** @type {{typed: string} | undefined} The search that was asked for last. */
let latest;
let pause = 0;

/**
 * The part of a sentence around its first mark.
 * @param {Hit} hit
 */
const snippet = ({ sentence, marks }) => {
  const first = sentence.length > SNIPPET ? Math.max(0, (marks[0]?.start ?? 0) - BEFORE_MARK) : 0;
  const from = first && Math.min(sentence.indexOf(" ", first) + 1 || first, marks[0].start);
  const space = from + SNIPPET < sentence.length ? sentence.lastIndexOf(" ", from + SNIPPET) : 0;
  const to = space > from + SNIPPET / 2 ? space : from + SNIPPET;
  const paragraph = element("p", { dir: "auto" }, from ? "…" : "");
  let done = from;
  for (const { start, end } of marks.filter((it) => it.end <= to)) {
    if (end <= done) continue;
    paragraph.append(sentence.slice(done, start), element("mark", {}, sentence.slice(Math.max(start, done), end)));
    done = end;
  }
  paragraph.append(sentence.slice(done, to), to < sentence.length ? "…" : "");
  return { paragraph, shown: sentence.slice(sentence.length > LONGEST_SHOWN ? from : 0).slice(0, LONGEST_SHOWN) };
};

/**
 * @param {Hit} hit
 * @param {string} typed
 */
const resultFor = (hit, typed) => {
  const { title, href, badges, expires } = hit.link;
  const { paragraph, shown } = snippet(hit);
  const address = new URL(`../${href}`, OWN_FOLDER);
  address.search = `${new URLSearchParams({ q: typed, show: hit.marks.length ? shown : "" })}`;
  const marks = [...badges, ...(hasCome(expires) ? [{ tone: "warn", text: "Expired" }] : [])];
  return element("li", {},
    element("a", { href: address.href, dir: "auto" }, title),
    element("small", {}, hit.folder.replaceAll("/", " › ")),
    ...marks.flatMap((it) => [" ", element("span", { className: `badge ${it.tone}` }, it.text)]),
    paragraph,
  );
};

/**
 * @param {Ranking | undefined} ranking None if it could not be loaded.
 * @param {string} typed
 */
const show = (ranking, typed) => {
  const [hits, count] = [ranking?.hits ?? [], ranking?.count ?? 0];
  const pages = `${ranking?.isCountExact || count === hits.length ? "" : "Up to "}${count} ${count === 1 ? "page" : "pages"}`;
  results.replaceChildren(...hits.map((hit) => resultFor(hit, typed)));
  summary.textContent = !ranking ? "The search could not be loaded." : count ? pages : "No page has those words.";
  more.hidden = count === hits.length;
  panel.hidden = !typed.trim();
  const address = new URL(location.href);
  address.search = typed.trim() ? `${new URLSearchParams({ q: typed })}` : "";
  history.replaceState({ shown: hits.length }, "", address);
};

/**
 * Shows so many results for what is in the box. Says whether that is still what is asked.
 * @param {number} count
 */
const search = async (count = SHOWN_AT_ONCE) => {
  clearTimeout(pause);
  const typed = input.value;
  const own = (latest = { typed });
  const ranking = await Dictionary.current().then((it) => Ranking.of(it, typed, count)).catch(() => undefined);
  const isCurrent = own === latest && typed === input.value;
  if (isCurrent) show(ranking, typed);
  return isCurrent;
};

const stops = () => [input, ...all("a", results), ...(more.hidden ? [] : [more])];

const closePanel = () => {
  clearTimeout(pause);
  latest = undefined;
  panel.hidden = true;
};

input.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(search, TYPING_PAUSE);
});
for (const name of ["focus", "click"]) {
  input.addEventListener(name, () => input.value && panel.hidden && search());
}
more.addEventListener("click", async () => {
  const shown = results.children.length;
  // The button may go, and the panel would close with the focus.
  input.focus({ preventScroll: true });
  if (await search(shown + SHOWN_AT_ONCE)) stops()[shown + 1]?.focus();
});
box.addEventListener("keydown", async (event) => {
  // With an input method, these keys choose among characters.
  if (event.isComposing) return;
  const at = stops().findIndex((it) => it === document.activeElement);
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    if (at === 0 && (panel.hidden || latest?.typed !== input.value) && !(await search())) return;
    stops()[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  } else if (event.key === "Enter" && at === 0) {
    if (await search()) all("a", results)[0]?.click();
  } else if (event.key === "Escape" && !panel.hidden) {
    event.preventDefault();
    input.focus();
    closePanel();
  }
});
box.addEventListener("focusout", ({ relatedTarget }) => {
  if (relatedTarget instanceof Node && !box.contains(relatedTarget)) closePanel();
});
document.addEventListener("click", (event) => event.composedPath().includes(box) || closePanel());
document.addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea");
  if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    input.focus();
    input.select();
  }
});

const asked = new URLSearchParams(location.search);
box.hidden = false;
input.value = asked.get("q") ?? "";
if (input.value && !asked.has("show")) {
  input.focus();
  search(Math.max(SHOWN_AT_ONCE, history.state?.shown ?? 0));
}
