// A page that is opened from a result marks the sentence that the address names under `show`, and scrolls to it.
/* global all, element */

/** @param {string} sentence */
const markSentence = (sentence) => {
  const [article] = all("main article");
  // The text of the search has spaces where the page has none, and none of the marks of a description's code.
  const wanted = sentence.replace(/[\s`]/g, "");
  if (!article || !wanted) return;
  /** @type {{node: Text, offset: number}[]} */
  const places = [];
  let text = "";
  for (const part of all(":scope > .prose", article).concat(all(":scope > :is(.lead, .properties, .tags)", article))) {
    for (const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
      const node = /** @type {Text} */ (walker.currentNode);
      if (node.parentElement?.closest(".note-mark")) continue;
      for (const { 0: letter, index: offset } of node.data.matchAll(/[^\s`]/g)) {
        text += letter;
        places.push({ node, offset });
      }
    }
  }
  const start = text.indexOf(wanted);
  if (start < 0) return;
  const own = places.slice(start, start + wanted.length);
  const [first, last] = [own[0], own[own.length - 1]];
  const marks = [...new Set(own.map((it) => it.node))].filter((it) => !it.parentElement?.closest("math")).map((node) => {
    const range = new Range();
    range.setStart(node, node === first.node ? first.offset : 0);
    range.setEnd(node, node === last.node ? last.offset + 1 : node.length);
    const mark = element("mark", {});
    range.surroundContents(mark);
    return mark;
  });
  for (const folded of all("details", article)) {
    if (marks.some((it) => folded.contains(it))) folded.toggleAttribute("open", true);
  }
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  // Whoever comes back to the page wants to be where they were.
  if (arrival?.type === "back_forward") return;
  const scroll = () => marks[0]?.scrollIntoView({ block: "center" });
  scroll();
  // Pictures above it may have moved it by then.
  addEventListener("load", scroll);
};

markSentence(new URLSearchParams(location.search).get("show") ?? "");
