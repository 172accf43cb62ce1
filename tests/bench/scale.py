"""How time and memory grow with the number of pages, and with the size of one."""

import os
import random
import shutil
from pathlib import Path

import generate
from measure import medians, peak_mib

READERS = ["okf-ls", "okf-front", "okf-links", "okf-lint", "okf-stale", "okf-claims", "okf-search 'liquid clustering'"]


def report(label: str, command: str, root: Path, runs: int, earlier: dict[str, float]) -> None:
    peak = peak_mib(command, root)
    [taken] = medians([command], root, runs)
    growth = f"{taken / earlier[command]:5.1f} x" if command in earlier else ""
    print(f"{label:>12}  {command[:34]:<34} {taken:8.3f} s {peak:6.0f} MiB  {growth}", flush=True)
    earlier[command] = taken


def pages(scratch: Path) -> None:
    changed = " ".join(f"{generate.page_id(number)}.md" for number in range(0, 10_000, 500))
    commands = [f"{tool} ." for tool in [*READERS, "okf-links --orphans", "okf-index", "okf-pack"]]
    earlier: dict[str, float] = {}
    for size in map(int, os.environ.get("PAGES", "10000 100000 1000000").split()):
        root = scratch / "wiki"
        generate.wiki(root, size)
        os.sync()
        for command in [*commands, f"okf-pairs {changed}"]:
            report(f"{size:,}", command, root, 2 if size > 100_000 else 5, earlier)
        shutil.rmtree(root)


def giants(scratch: Path) -> None:
    """Each giant at a tenth of its size, then whole."""
    rng = random.Random(1)
    sentences = [f"{generate.sentence(rng)}. " for _ in range(1000)]
    prose, links = "".join(sentences), [f"[x](other.md) [[gone-{number}]]\n" for number in range(50_000)]
    paragraphs = "".join(sentence + "\n\n" * (at % 5 == 0) for at, sentence in enumerate(sentences))
    bodies = {
        "30 MiB page": (paragraphs * 500)[: 30 << 20],
        "10 MiB line": (prose * 200)[: 10 << 20],
        "100k links": "".join(links),
    }
    (scratch / "other.md").write_text("---\ntype: Note\n---\nLiquid delta.\n")
    for label, body in bodies.items():
        earlier: dict[str, float] = {}
        for share in (10, 1):
            (scratch / "giant.md").write_text(f"---\ntype: Note\n---\n{body[: len(body) // share]}")
            for tool in [*READERS[1:], "okf-claims --summary", "okf-pack"]:
                report(label if share == 1 else "a tenth", f"{tool} .", scratch, 3, earlier)
