"""Our tools beside their peers, on a copy of one bundle."""

import collections
import os
import shlex
import shutil
from pathlib import Path

import generate
from measure import COMMIT, medians, parse, peak_mib, shell

FLOOR = "rg -c delta ."
QUERY = "'liquid clustering'"
RESTORE = "git reset -q --hard && git clean -qfdx && sync -f ."


def bundle(scratch: Path) -> Path:
    root = scratch / "wiki"
    if named := os.environ.get("DATA"):
        shutil.copytree(named, root, ignore=shutil.ignore_patterns(".git"))
    else:
        generate.wiki(root, 10_000)
    shell(COMMIT, root)
    return root


def compare(root: Path, ours: str, peers: list[str], reset: str = "") -> None:
    found = [peer for peer in peers if shutil.which(peer.split()[0])]
    taken, floor = medians([ours, FLOOR], root, 5 if reset else 15, reset)
    print(f"{ours:<44} {taken:7.3f} s  {taken / floor:5.1f} x rg", end="")
    shell(reset, root)
    print(f"  {peak_mib(ours, root):4.0f} MiB")
    for peer in found:
        taken, theirs = medians([ours, peer], root, 3, reset)
        print(f"  {peer[:42]:<42} {theirs:7.3f} s  {theirs / taken:5.1f} x ours")
    for peer in set(peers) - set(found):
        print(f"  {peer.split()[0]} is not installed")
    shell(reset, root)


def peers(scratch: Path) -> None:
    root = bundle(scratch)
    if shutil.which("hyalo"):
        shell(f"hyalo init --profile okf >/dev/null; {COMMIT}", root)
    compare(root, "okf-front .", ["hyalo find --fields file,properties -n 0"])
    lychee = f"lychee --offline --no-progress --root-dir {root} --format json ."
    compare(root, "okf-links .", [lychee, "okf links . --json"])
    compare(root, "okf-lint .", ["okf-parser check .", "okf validate . --json"])
    compare(root, "okf-index -w .", ["okf index ."], RESTORE)
    compare(root, f"okf-search {QUERY} .", [f"okf-parser search . {QUERY}", f"hyalo find {QUERY} -n 10"])
    page = shlex.quote(parse(shell("okf-ls . | sed -n 1p", root))[0]["path"])
    ours, cat = medians([f"okf-front {page}", f"cat {page}"], root, 200)
    print(f"{'okf-front on one page':<44} {ours:7.4f} s  {ours / cat:5.1f} x cat")
    compare(root, "sh -c 'okf-ls . | okf-front | head -1'", [])
    shell(f"echo 'One more line.' >> {page}; git add -A; sleep 1; git status -s", root)
    compare(root, "okf-lint --staged .", [])


def move(scratch: Path) -> None:
    """Moves the page with the most inbound links."""
    root = bundle(scratch)
    targets = collections.Counter(link["target"] for link in parse(shell("okf-links .", root)) if link["target"])
    target, inbound = targets.most_common(1)[0]
    operands = shlex.join([f"{target}.md", f"moved/{Path(target).name}.md"])
    count_broken = "okf-links --broken . | wc -l"
    before, written, after = shell(f"{count_broken}; okf-mv {operands} -w | wc -l; {count_broken}", root).split()
    left = shell("okf-apply --undo . >/dev/null; git status --porcelain | wc -l", root).strip()
    print(f"{target}: {inbound} inbound links, {written} pages written")
    print(f"broken links: {before} before, {after} after; files that differ after --undo: {left}")
    compare(root, f"okf-mv {operands} -w", [f"okf mv --no-index --no-log {operands}"], RESTORE)
