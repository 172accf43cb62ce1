"""`okf-site` beside MkDocs, and whether the links of its site hold."""

import functools
import html
import json
import os
import re
import shutil
import statistics
import urllib.parse
from pathlib import Path

from measure import data, seconds

PATIENCE = int(os.environ.get("PATIENCE", "600"))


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
    search = scratch / "public/-/search"
    shard, text = (max(it.stat().st_size for it in search.glob(name)) / 1e3 for name in ("words-*", "*/*"))
    print(f"a search loads {(search / 'shards.js').stat().st_size / 1e3:.0f} KB once, ", end="")
    print(f"1 to 3 shards a word of at most {shard:.0f} KB, and 8 pages of at most {text:.0f} KB")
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
