"""How fast claims are checked, and how many of their alarms are real."""

import random
import shlex
from pathlib import Path

import generate
from measure import medians, parse, peak_mib, shell

BLOCK = 8


def claims(scratch: Path) -> None:
    """100,000 claims on 10,000 pages, each of which cites ten of 10,000 sources."""
    rng, files = random.Random(1), 10_000
    lines = [f"{generate.sentence(rng)}.\n" for _ in range(20_000)]
    for folder in ("sources", "wiki"):
        (scratch / folder).mkdir()
    for number in range(files):
        (scratch / f"sources/{number}.txt").write_text("".join(rng.choices(lines, k=100)))
        cited = [
            f"{rng.choice(lines)[:-2]} {at}.^[{rng.randrange(files)}.txt:{at}-{at + 3}]\n" for at in range(1, 100, 10)
        ]
        (scratch / f"wiki/{number}.md").write_text(f"---\ntype: Note\n---\n{''.join(cited)}")
    shell("okf-pin wiki -w >/dev/null; sync", scratch)
    print(shell("okf-claims --map .state wiki | sort | uniq -c", scratch), end="")
    ours, floor = medians(["okf-claims wiki", "sh -c 'sha256sum sources/* wiki/.claims/*'"], scratch, 5)
    peak = peak_mib("okf-claims wiki", scratch)
    print(f"okf-claims {ours:.2f} s, {peak:.0f} MiB; sha256sum {floor:.2f} s: {ours / floor:.1f} x")


def replay(scratch: Path) -> None:
    """Pins the start of every function at this project's first commit, and checks the claims at each later one.

    An alarm is real if the pinned text no longer stands in any file, which a plain text search decides.
    """
    shell(f"git clone -q {shlex.quote(str(Path(__file__).parents[2]))} .", scratch)
    first, *later = shell("git rev-list --reverse --first-parent HEAD", scratch).split()
    shell(f"git checkout -q {first}; mkdir wiki; echo wiki >> .git/info/exclude", scratch)
    blocks = [
        (path, at, "".join(lines[at : at + BLOCK]))
        for path in sorted(scratch.glob("tools/**/*.rs"))
        for lines in [path.read_text().splitlines(keepends=True)]
        for at, line in enumerate(lines[:-BLOCK])
        if line.lstrip().startswith(("fn ", "pub fn "))
    ]
    cited = [
        f"Claim {n}.^[{path.relative_to(scratch)}:{at + 1}-{at + BLOCK}]\n\n" for n, (path, at, _) in enumerate(blocks)
    ]
    (scratch / "wiki/code.md").write_text(f"---\ntype: Note\n---\n{''.join(cited)}")
    shell("okf-pin wiki -w", scratch)
    checks: list[tuple[bool, bool, bool]] = []
    for commit in later:
        shell(f"git checkout -q {commit}", scratch)
        texts = {path: path.read_text() for path in scratch.glob("tools/**/*.rs")}
        code = "".join(texts.values())
        for (path, at, block), claim in zip(blocks, parse(shell("okf-claims wiki", scratch)), strict=True):
            in_place = "".join(texts.get(path, "").splitlines(keepends=True)[at : at + BLOCK])
            checks.append((block not in code, claim["state"] not in ("fresh", "moved"), in_place != block))
    print(f"{len(blocks)} claims at {len(later)} commits; evidence had changed in {sum(it[0] for it in checks)} checks")
    for column, checker in [(1, "okf-claims"), (2, "fixed lines")]:
        alarms, missed = [it[0] for it in checks if it[column]], sum(it[0] and not it[column] for it in checks)
        print(f"{checker:<12} {len(alarms):5} alarms, {sum(alarms):5} real, {missed} changes missed")
