"""`okf-site` beside MkDocs, whether the links of its site hold, and its search beside `okf-search`."""

import collections
import functools
import html
import json
import os
import re
import shlex
import shutil
import statistics
import urllib.parse
from pathlib import Path

from measure import Record, data, parse, seconds, shell
from quality import SCIFACT, gain, hits

PATIENCE = int(os.environ.get("PATIENCE", "600"))
SEARCHER = Path(__file__).resolve().parents[1] / "live/search.mjs"


@functools.cache
def ids_in(page: str) -> set[str]:
    return {html.unescape(it) for it in re.findall(r' (?:id|name)="([^"]*)"', Path(page).read_text())}


def broken_links(out: Path) -> list[str]:
    broken = []
    for page in out.rglob("*.html"):
        for url in set(re.findall(r'<[^>]* (?:href|src)="([^"]*)"', page.read_text())):
            parts = urllib.parse.urlsplit(html.unescape(url))
            target = os.path.normpath(page.parent / urllib.parse.unquote(parts.path)) if parts.path else str(page)
            fragment = urllib.parse.unquote(parts.fragment)
            if not parts.scheme and not (os.path.isfile(target) and (not fragment or fragment in ids_in(target))):
                broken.append(f"{page.relative_to(out)}: {url}")
    return broken


def site(scratch: Path) -> None:
    shutil.copytree(data("a wiki"), scratch / "docs")
    ours = seconds("okf-site --out public docs", scratch)
    sizes = [page.stat().st_size for page in (scratch / "public").rglob("*.html")]
    print(f"okf-site {ours:.1f} s; {len(sizes)} pages of {statistics.median(sizes) / 1e3:.0f} KB at the median")
    broken = broken_links(scratch / "public")
    print(f"{len(broken)} broken links", *broken[:10], sep="\n")
    if not shutil.which("mkdocs"):
        print("mkdocs is not installed")
        return
    (scratch / "mkdocs.yml").write_text(json.dumps({"site_name": "Bench"}))
    # MkDocs stops at a page with an address that Python cannot split, so it is spared those.
    for page in (scratch / "docs").rglob("*.md"):
        if re.search(r"https?://[^/\s]*\[", page.read_text()):
            page.unlink()
    theirs = seconds(f"timeout {PATIENCE} mkdocs build --quiet", scratch)
    written, pages = (len(list((scratch / top).rglob(name))) for top, name in (("site", "*.html"), ("docs", "*.md")))
    print(f"mkdocs {theirs:.0f} s, in which it wrote {written} of {pages} pages: {theirs / ours:.0f} x ours")


def in_browser(wiki: Path, scratch: Path, queries: list[str]) -> list[Record]:
    """What Chromium finds for each query, in a tab that has loaded nothing before."""
    shell(f"okf-site --out public {shlex.quote(str(wiki))}", scratch)
    found = parse(shell(f"node {shlex.quote(str(SEARCHER))} public", scratch, "\n".join(queries)))
    sizes = [it["bytes"] / 1e3 for it in found]
    print(f"a first search loads {statistics.median(sizes):.0f} kB at the median, and {max(sizes):.0f} kB at most")
    return found


def titles(scratch: Path) -> None:
    wiki = data("a wiki")
    links = {(it["id"], it["target"]) for it in parse(shell("okf-links .", wiki)) if it["id"] != it.get("target")}
    title_of = {it["id"]: it["title"] for it in parse(shell("okf-front .", wiki))}
    counts = collections.Counter(target for _, target in links if target in title_of)
    central = [page for page, _ in counts.most_common(40)]
    found = in_browser(wiki, scratch, [title_of[it] for it in central])
    missed = [page for page, it in zip(central, found, strict=True) if it["ids"][:1] != [page]]
    print(f"{len(central) - len(missed)} of the {len(central)} most linked pages come first by their titles", *missed)


def ranking(scratch: Path) -> None:
    queries = parse((data(SCIFACT) / "queries.jsonl").read_text())[:100]
    wiki, texts = data(SCIFACT) / "wiki", [it["query"].strip() for it in queries]
    at_terminal = hits(wiki, "", texts)
    rankings = {
        "the site": [it["ids"] for it in in_browser(wiki, scratch, texts)],
        "okf-search": [[hit["id"] for hit in at_terminal[it]] for it in texts],
    }
    for name, found in rankings.items():
        scores = [
            gain([page in it["relevant"] for page in ids]) / gain([True] * len(it["relevant"]))
            for it, ids in zip(queries, found, strict=True)
        ]
        print(f"{name:<10} nDCG@10 {statistics.mean(scores):.3f} over {len(queries)} queries")
