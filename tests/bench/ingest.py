"""How fast documents are read, how ingest grows, what the writer's loop costs, and how well support is judged."""

import collections
import re
import shutil
from pathlib import Path

from measure import data, medians, parse, peak_mib, shell

MARKITDOWN = """
import pathlib, markitdown
converter = markitdown.MarkItDown()
for path in pathlib.Path("sources").iterdir():
    pathlib.Path("theirs", path.name).write_text(converter.convert(path).text_content)
"""


def words(markdown: str) -> set[str]:
    """The words that a reader sees, so not those of addresses."""
    return set(re.findall(r"[^\W_]+", re.sub(r"\]\([^)\n]*\)", "]", markdown).lower()))


def convert(scratch: Path) -> None:
    """markitdown gets every file in one process, so that it starts only once."""
    shutil.copytree(data("a folder of documents"), scratch / "sources")
    for folder in ("wiki", "theirs"):
        (scratch / folder).mkdir()
    (scratch / "convert.py").write_text(MARKITDOWN)
    python = Path(shutil.which("markitdown") or "python3").with_name("python3")
    ours, theirs = medians(["okf-chunk --root wiki sources", f"{python} convert.py"], scratch, 5)
    print(f"okf-chunk {ours:.3f} s, markitdown {theirs:.3f} s: {theirs / ours:.1f} times as fast")
    texts: dict[str, str] = collections.defaultdict(str)
    for chunk in parse(shell("okf-chunk --root wiki sources", scratch)):
        about = [chunk["source"].get(key, "") for key in ("title", "author", "date")]
        texts[Path(chunk["path"]).name] += "\n".join([*about, *chunk.get("headings", []), chunk["text"], ""])
    for path in sorted((scratch / "theirs").iterdir()):
        wanted = words(path.read_text())
        print(f"{path.name:<40} {len(wanted & words(texts[path.name])) / len(wanted):6.1%} of {len(wanted)} words")


def growth(scratch: Path) -> None:
    """Takes the pages of a wiki as sources for okf-draft, and as pages for okf-pairs."""
    pages = sorted(path for path in data("a wiki of 5,000 pages").rglob("*.md") if path.name != "index.md")
    earlier: dict[str, tuple[float, float]] = {}
    for size in (500, 5000):
        project = scratch / str(size)
        for folder in ("wiki", "sources"):
            (project / folder).mkdir(parents=True)
        for number in range(size):
            page = pages[number * len(pages) // size]
            shutil.copy(page, project / "sources" / page.name)
        shell("okf-chunk --root wiki sources 2>/dev/null | okf-ground > concepts", project)
        for command in ("okf-draft concepts", "okf-draft --whole concepts", "okf-pairs --duplicates sources"):
            [taken], peak = medians([command], project, 2), peak_mib(command, project)
            before = earlier.setdefault(command, (taken, peak))
            ratios = f"{taken / before[0]:5.1f} x time, {peak / before[1]:5.1f} x memory"
            print(f"{size:>5}  {command:<32} {taken:7.2f} s {peak:6.0f} MiB  {ratios}", flush=True)


def loop(scratch: Path) -> None:
    """One page of the wiki serves as a new source."""
    root = Path(shutil.copytree(data("a wiki"), scratch / "wiki"))
    (scratch / "sources").mkdir()
    shutil.copy(sorted(root.rglob("*.md"))[100], scratch / "sources/new.md")
    todo = "okf-todo --op read --op repair wiki"
    shell(f"{todo} > task", scratch)
    commands = ["okf-lint wiki", todo, "okf-brief task"]
    times = medians(commands, scratch, 9)
    for command, taken in zip(commands, times, strict=True):
        print(f"{command:<40} {taken:6.3f} s  {taken / times[0]:4.1f} x okf-lint")


def reply(scratch: Path) -> None:
    """Adds one cited sentence to a page of 100 claims, and to one of 800."""
    commands = []
    for size in (100, 800):
        project = scratch / str(size)
        shell(f"okf-init {size} 2>/dev/null", scratch)
        facts = [f"Shelf {number} holds {number * 3} tins." for number in range(size + 1)]
        (project / "sources/stock.md").write_text("".join(f"{fact}\n\n" for fact in facts))
        cited = [f"{fact}^[stock.md:{2 * number + 1}]\n\n" for number, fact in enumerate(facts)]
        first = "=== stock\n" + "".join(cited[:-1])
        shell("make import </dev/null >/dev/null; okf-submit --root wiki -w >/dev/null 2>&1", project, first)
        (project / "reply").write_text(f"=== stock#New\n{cited[-1]}")
        commands.append(f"okf-submit --root {size}/wiki -w {size}/reply")
    undo = "for size in 100 800; do ! grep -q New $size/wiki/stock.md || okf-apply --undo $size/wiki; done >/dev/null"
    small, large = medians(commands, scratch, 21, undo)
    print(f"100 claims {small * 1000:.1f} ms, 800 claims {large * 1000:.1f} ms: {large / small:.1f} x")


def support(scratch: Path) -> None:
    """Each claim is a page that cites its gold evidence, which stands under the title of its article."""
    cases = parse(data("a file of {claim, evidence, title, true}").read_text())
    for folder in ("wiki", "sources"):
        (scratch / folder).mkdir()
    for number, case in enumerate(cases):
        lines = [f"# {case['title']}", "", *case["evidence"]]
        (scratch / f"sources/{number}.md").write_text("\n".join(lines) + "\n")
        claim = " ".join(case["claim"].split())
        (scratch / f"wiki/{number}.md").write_text(f"---\ntype: Note\n---\n{claim}^[{number}.md:3-{len(lines)}]\n")
    found = {int(it["id"]): it["support"] for it in parse(shell("okf-claims --support wiki", scratch))}
    for label in (True, False):
        counts = collections.Counter(found.get(at) for at, case in enumerate(cases) if case["true"] == label)
        shares = ", ".join(f"{counts[name] / counts.total():.1%} {name}" for name in ("unsupported", "doubtful"))
        print(f"{counts.total()} {str(label).lower()} claims: {shares}")
