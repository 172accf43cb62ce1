"""Whether `okf-recall` names the file that a change belongs in, beside BM25 over whole files, and how fast it does."""

import collections
import math
import os
import re
import shlex
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from code_reading import copy_library
from measure import data, medians, parse, shell

CODE = re.compile(r"\.(py|rs|go|java|[cm]?[jt]sx?|c|h|cc|cpp|hpp|sh|rb)$")
TEST = re.compile(r"(^|/)(tests?|unittests?|__tests__|testdata)/|(^|/)test_|(_test|\.test|\.spec|Test|/tests)\.\w+$")
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
ENDING = re.compile(r"(?<=...)(ing|ed|es|s|e)$")
COMMITS = 100
ISSUE = (
    "ZipFile.extractall raises KeyError for a member whose name has a backslash. It worked in the last release, and "
    "the traceback ends in _extract_member, which builds the target path from the name in the archive."
)
QUESTIONS = ("how is a socket timeout set", "where are the headers of a mail folded", ISSUE)

# A project, the text that is asked, and the file that was changed.
Change = tuple[Path, str, str]


def is_own_code(path: str) -> bool:
    return bool(CODE.search(path)) and not TEST.search(path)


def terms(text: str) -> list[str]:
    return [ENDING.sub("", word.lower()) for word in WORD.findall(text)]


def by_whole_files(project: Path, text: str) -> list[str]:
    """It is spared the tests, and has the words of each path and the parts of each name, so that it is no straw man."""
    listed = shell("git ls-files -z --cached --others --exclude-standard", project).split("\0")
    files = [it for it in listed if is_own_code(it) and (project / it).is_file()]
    counts = {it: collections.Counter(terms(f"{it} {(project / it).read_text(errors='replace')}")) for it in files}
    usual = sum(it.total() for it in counts.values()) / len(counts)
    scores: dict[str, float] = collections.defaultdict(float)
    for term in set(terms(text)):
        having = [it for it in files if term in counts[it]]
        rarity = math.log1p((len(files) - len(having) + 0.5) / (len(having) + 0.5))
        for file in having:
            times, length = counts[file][term], counts[file].total() / usual
            scores[file] += rarity * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * length))
    return sorted(scores, key=lambda it: -scores[it])


def by_recall(project: Path, text: str) -> list[str]:
    records = parse(shell(f"okf-recall --format json -- {shlex.quote(text)} wiki 2>/dev/null", project))
    return list(dict.fromkeys(it["path"] for it in records if it["from"] == "source"))


def compare(changes: Iterable[Change]) -> None:
    tally: collections.Counter[tuple[str, int]] = collections.Counter()
    asked = 0
    for project, text, file in changes:
        asked += 1
        for name, method in (("okf-recall", by_recall), ("BM25", by_whole_files)):
            ranked = method(project, text)
            tally.update((name, depth) for depth in (1, 5) if file in ranked[:depth])
    for name in ("okf-recall", "BM25"):
        print(f"{name}: the file is first for {tally[name, 1]} of {asked}, and among five for {tally[name, 5]}")


def last_commits(clone: Path) -> Iterator[Change]:
    """Each is given with the work tree at the commit before, and with a new wiki that has no page."""
    log = shell("git log --no-merges --no-renames --name-status --format=%x01%H", clone)
    chosen = []
    for commit, *lines in (it.split("\n") for it in log.split("\x01")[1:]):
        changed = [it.split("\t") for it in lines if it and is_own_code(it.split("\t")[1])]
        if len(changed) == 1 and changed[0][0] == "M":
            chosen.append((commit, changed[0][1]))
    for commit, file in chosen[:COMMITS]:
        shell(f"git checkout -qf {commit}^ && git clean -qfdx && okf-init . 2>/dev/null", clone)
        yield clone, shell(f"git log -1 --format=%B {commit}", clone), file


def commits(scratch: Path) -> None:
    shell(f"git clone -q {shlex.quote(str(data('a git repository')))} clone", scratch)
    compare(last_commits(scratch / "clone"))


def issues(scratch: Path) -> None:
    folder = data("a folder with projects and an issues.jsonl of {repo, text, file}")
    listed = parse((folder / "issues.jsonl").read_text())
    projects = {it: scratch / str(at) for at, it in enumerate(sorted({it["repo"] for it in listed}))}
    for repo, copy in projects.items():
        shell(f"cp -r {shlex.quote(str(folder / repo))} {copy} && okf-init {copy} 2>/dev/null", scratch)
    os.environ.update(OKF_NO_INDEX="", OKF_CACHE_DIR=str(scratch / "cache"))
    compare((projects[it["repo"]], it["text"], it["file"]) for it in listed)


def speed(scratch: Path) -> None:
    root = copy_library(scratch)
    shell("okf-init . 2>/dev/null", root)
    os.environ.update(OKF_NO_INDEX="", OKF_CACHE_DIR=str(scratch / "cache"))
    time.sleep(1)
    commands = [f"okf-recall {shlex.quote(it)} wiki" for it in QUESTIONS]
    grep, *ours = medians(["rg -c timeout .", *commands], root, 15)
    print(f"rg -c {grep * 1000:.0f} ms; okf-recall, warm: {', '.join(f'{it / grep:.1f} x' for it in ours)}")
    [edited] = medians(commands[:1], root, 5, "echo >> argparse.py")
    [cold] = medians(commands[:1], root, 1, f"rm -rf {scratch}/cache")
    print(f"after an edit {edited:.2f} s, and with no cache {cold:.1f} s")
