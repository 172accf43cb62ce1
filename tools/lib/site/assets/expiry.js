// A site is read for longer than the day on which it was built, so what has expired is told by the reader's clock.
/* global all, hasCome */

for (const it of all("[data-expires]").filter((it) => hasCome(it.dataset.expires))) {
  it.textContent = it.dataset.then ?? "Expired";
  it.className = it.dataset.then ? "warn" : "badge warn";
}

// A count of the expired pages, with the seconds at which the others follow.
for (const it of all("[data-expiries]")) {
  const since = (it.dataset.expiries?.match(/\d+/g) ?? []).filter((second) => 1000 * Number(second) <= Date.now());
  if (!since.length) continue;
  const [count] = all("strong", it);
  count.textContent = `${Number(count.textContent) + since.length}`;
  it.hidden = false;
  it.closest("section")?.removeAttribute("hidden");
}
