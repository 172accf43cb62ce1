// The controls of a review, and the file in which its answers leave the browser. `okf-review` reads that file.
/* global OWN_FOLDER, all, element, hasCome, keep */

/** Within what `okf-review` takes, in any script. */
const LONGEST_NOTE = 1000;
const DAY = 24 * 60 * 60 * 1000;
const NOT_KEPT = "This browser keeps nothing for this site, so it cannot take your answer. Allow it to store data, or use another.";

const questions = all(".controls");
const [tray] = all(".tray");

/** @param {Kept} kept */
const inWords = ({ says, answer: { until, note, statement }, sentBy }) =>
  `${says}${until ? ` until ${until}` : ""}${note || statement ? `: “${note ?? statement}”` : "."}${sentBy ? ` (sent by ${sentBy})` : ""}`;

/**
 * What has been sent cannot be taken back here, but only forgotten.
 * @param {string} key
 * @param {Kept} kept
 */
const takeBack = (key, { about, sentBy }) => {
  const words = sentBy ? "Clear from this browser" : "Take back";
  const onclick = () => update({ answers: { [key]: null } });
  return element("button", { className: "close", ariaLabel: `${words}: ${about}`, onclick }, words);
};

/**
 * @param {HTMLElement} question
 * @param {Store | null} store
 */
const showAnswer = (question, store) => {
  const { key = "" } = question.dataset;
  const [kept, [status]] = [store?.answers[key], all(":scope > [role=status]", question)];
  const isForThese = (/** @type {HTMLElement} */ form) =>
    Object.entries(JSON.parse(form.dataset.answer ?? "{}")).every(([name, value]) => `${kept?.answer[name]}` === `${value}`);
  const form = all("form", question).find(isForThese);
  if (!kept) {
    status.replaceChildren(store ? "" : NOT_KEPT);
  } else if (form) {
    // A second answer takes the place of the first, so it starts from its words.
    for (const area of form.querySelectorAll("textarea")) area.value ||= `${kept.answer[area.name]}`;
    const send = element("a", { href: `${OWN_FOLDER}review.html#okf:answers` }, "Send your answers");
    status.replaceChildren(`Your answer: ${inWords(kept)} `, takeBack(key, kept), " ", kept.sentBy ? "" : send);
  } else {
    status.replaceChildren(kept.sentBy ? "" : "This has changed since you answered, so answer again.");
  }
};

/** @param {Store | null} store */
const showTray = (store) => {
  const answers = Object.entries(store?.answers ?? {});
  const [[list], [form]] = [all("ul", tray), all("form", tray)];
  const rows = answers.map(([key, it]) => element("li", {}, element("strong", {}, it.about), `: ${inWords(it)} `, takeBack(key, it)));
  list.replaceChildren(...(rows.length ? rows : [element("li", {}, store ? "None yet." : NOT_KEPT)]));
  /** @type {HTMLInputElement} */ (form.querySelector("input")).value ||= store?.by ?? "";
  form.hidden = !answers.length;
};

/** @param {Amendment} amendment */
const update = async (amendment) => {
  const store = await keep(amendment);
  questions.forEach((it) => showAnswer(it, store));
  if (tray) showTray(store);
  return store;
};

/**
 * Gives the text to the reviewer, and says what to do with it.
 * @param {string} way
 * @param {string} text
 */
const handOver = async (way, text) => {
  const [area] = /** @type {HTMLTextAreaElement[]} */ (all("textarea", tray));
  if (way === "download") {
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    element("a", { href, download: `review-${new Date().toISOString().slice(0, 10)}.json` }).click();
    return "Send the file to whoever keeps the wiki.";
  }
  area.value = text;
  area.parentElement?.removeAttribute("hidden");
  area.select();
  // A page with no TLS has no clipboard.
  const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  return `${isCopied ? "Copied. Paste it" : "Copy the text above"} into a message to whoever keeps the wiki.`;
};

/** @param {SubmitEvent} event */
const send = async (event) => {
  event.preventDefault();
  const way = /** @type {HTMLButtonElement | null} */ (event.submitter)?.value ?? "download";
  const by = /** @type {HTMLInputElement} */ (tray.querySelector("input")).value.trim();
  const [status] = all(":scope > [role=status]", tray);
  let kept = Object.entries((await keep({ by }))?.answers ?? {});
  if (way === "clear") {
    if (kept.some(([, it]) => !it.sentBy) && !confirm("Some answers have not been sent. Clear them too?")) return;
    status.textContent = "";
  } else {
    // Two people may share a browser, and one may have mistyped a name.
    const others = [...new Set(kept.flatMap(([, { sentBy }]) => (sentBy && sentBy !== by ? [sentBy] : [])))];
    if (others.length && !confirm(`Some answers were sent by ${others.join(" and ")}. Are they yours too? Cancel leaves them out.`)) {
      kept = kept.filter(([, it]) => (it.sentBy ?? by) === by);
    }
    // Short lines come through a message whole.
    const text = JSON.stringify({ kind: "review", by, answers: kept.map(([, it]) => it.answer) }, null, 1);
    status.textContent = `${await handOver(way, `${text}\n`)} They land it with okf-review. Once they have, clear this list.`;
  }
  await update({ answers: Object.fromEntries(kept.map(([key, it]) => [key, way === "clear" ? null : { ...it, sentBy: by }])) });
};

for (const question of questions) {
  // To `required` a space is a note, and `maxlength` would cut what is pasted.
  question.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLTextAreaElement)) return;
    const tooLong = target.value.length > LONGEST_NOTE ? `Keep it to ${LONGEST_NOTE} letters.` : "";
    target.setCustomValidity(/[\p{L}\p{N}]/u.test(target.value) ? tooLong : "Write a few words.");
  });
  for (const day of /** @type {HTMLInputElement[]} */ (all("[type=date]", question))) {
    const label = /** @type {HTMLElement} */ (day.parentElement);
    day.min = new Date(Date.now() + DAY).toISOString().slice(0, 10);
    day.max = "9999-01-01";
    day.disabled = label.hidden &&= !hasCome(label.dataset.from);
  }
  question.addEventListener("submit", (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    const { key = "", about = "" } = question.dataset;
    const answer = { ...JSON.parse(form.dataset.answer ?? "{}"), ...Object.fromEntries(new FormData(form)) };
    update({ answers: { [key]: { about, says: form.dataset.says ?? "", answer } } });
  });
  question.hidden = false;
}
if (tray) {
  tray.addEventListener("submit", send);
  tray.hidden = false;
}
if (tray || questions.length) {
  // Another tab may have answered meanwhile.
  for (const name of ["pageshow", "focus"]) addEventListener(name, () => update({}));
}
