"""Whether the lines that answer a question are within a budget, and what asking costs."""

import collections
import os
import random
import re
import shlex
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

import cache
import generate
from measure import Record, data, medians, parse, peak_mib, shell

PROJECTS = "a folder of projects, each with sources/, a questions.jsonl of {question, kind, gold}, and perhaps a wiki/"
IMPORT = "okf-chunk --root wiki sources | okf-ground | okf-draft --whole -w"
BUDGETS = (1000, 2000)

Line = tuple[str, int]
# The lines of the sources that each question is given, within a budget.
Method = Callable[[Path, list[str], int], dict[str, set[Line]]]


def lines_of(path: str, span: list[int] | None) -> set[Line]:
    return {(path, line) for line in range(span[0], span[1] + 1)} if span else set()


def cited_by(record: Record) -> set[Line]:
    paths = [it["resource"].removeprefix("repo://").split("#")[0] for it in record["evidence"]]
    return {line for path, it in zip(paths, record["evidence"], strict=True) for line in lines_of(path, it["lines"])}


def source_lines(project: Path) -> dict[Line, str]:
    files = sorted((project / "sources").iterdir())
    numbered = [(file, *it) for file in files for it in enumerate(file.read_text().split("\n"), 1)]
    return {(f"sources/{file.name}", number): text for file, number, text in numbered if text.strip()}


def by_recall(flags: str) -> Method:
    def method(project: Path, questions: list[str], budget: int) -> dict[str, set[Line]]:
        given: dict[str, set[Line]] = collections.defaultdict(set)
        command = f"okf-recall {flags} --budget {budget} --format json --queries - wiki 2>/dev/null"
        for it in parse(shell(command, project, "\n".join(questions))):
            given[it["query"]] |= cited_by(it) if it["from"] == "page" else lines_of(it["path"], it["lines"])
        return given

    return method


def by_paragraphs(project: Path, questions: list[str], budget: int) -> dict[str, set[Line]]:
    """Plain BM25: a page for each paragraph, and four characters to a token with nothing for its place."""
    lines = list(source_lines(project).items())
    (project / "paragraphs").mkdir(exist_ok=True)
    for number, (_, text) in enumerate(lines):
        (project / f"paragraphs/p{number}.md").write_text(text)
    given: dict[str, set[Line]] = collections.defaultdict(set)
    spent: dict[str, float] = collections.defaultdict(float)
    for hit in parse(shell("okf-search -k 150 --queries - .", project / "paragraphs", "\n".join(questions))):
        line, text = lines[int(hit["id"].rsplit("p", 1)[1])]
        spent[hit["query"]] += len(text) / 4
        if spent[hit["query"]] <= budget:
            given[hit["query"]].add(line)
    return given


def letters(markdown: str) -> str:
    return re.sub(r"\]\([^)]*\)|\[\^[^]]*\]|[\W_]", "", markdown)


def by_pack(project: Path, questions: list[str], budget: int) -> dict[str, set[Line]]:
    stands_for = [(letters(text), {line}) for line, text in source_lines(project).items()]
    written = parse(shell("okf-claims --where '.author != \"import\"' wiki", project))
    stands_for += [(letters(it["statement"]), cited_by(it)) for it in written]
    given = {}
    for question in questions:
        pack = letters(shell(f"okf-search --hops 1 {shlex.quote(question)} wiki | okf-pack --budget {budget}", project))
        given[question] = {line for text, lines in stands_for if text in pack for line in lines}
    return given


def outcomes(project: Path, method: Method) -> list[list[bool]]:
    """Whether each question has all its lines: for each budget, and for those of several sources at the last."""
    asked = parse((project / "questions.jsonl").read_text())
    columns = []
    for budget in BUDGETS:
        given = method(project, list(dict.fromkeys(it["question"].strip() for it in asked)), budget)
        columns.append([{(g["path"], g["line"]) for g in it["gold"]} <= given[it["question"].strip()] for it in asked])
    return [*columns, [ok for ok, it in zip(columns[-1], asked, strict=True) if it["kind"] == "several-sources"]]


def answers(scratch: Path) -> None:
    recalls = {"okf-recall": by_recall("")}
    if os.environ.get("OKF_EMBED_MODEL"):
        recalls["okf-recall --semantic"] = by_recall("--semantic")
    rows: dict[str, list[list[list[bool]]]] = collections.defaultdict(list)
    for given in sorted(it.parent for it in data(PROJECTS).glob("*/questions.jsonl")):
        plain = Path(shutil.copytree(given, scratch / given.name, ignore=shutil.ignore_patterns("wiki", ".*")))
        shell(f"mkdir wiki && echo 'root: true' >wiki/okf.yaml && {IMPORT}", plain)
        rows["sources: BM25 over paragraphs"].append(outcomes(plain, by_paragraphs))
        projects = {"sources": plain}
        if (given / "wiki").is_dir():
            projects["compiled"] = given
        for state, project in projects.items():
            for name, method in {"okf-search | okf-pack": by_pack, **recalls}.items():
                rows[f"{state}: {name}"].append(outcomes(project, method))
    print(f"{'':34}{''.join(f'{it:>8}' for it in BUDGETS)} several  questions")
    for name, of_projects in rows.items():
        columns = [[ok for own in column for ok in own] for column in zip(*of_projects, strict=True)]
        print(f"{name:34}{''.join(f'{statistics.mean(it):8.3f}' for it in columns)}{len(columns[0]):11}")


def leads(_: Path) -> None:
    folder = data("a folder with wiki/, and a queries.jsonl of {query, relevant}")
    queries = parse((folder / "queries.jsonl").read_text())
    pages: dict[str, dict[str, None]] = collections.defaultdict(dict)
    asked = "\n".join(it["query"] for it in queries)
    for it in parse(shell("okf-recall --format json --queries - wiki 2>/dev/null", folder, asked)):
        pages[it["query"]][it["id"]] = None
    shares = [len({*list(pages[it["query"].strip()])[:5]} & {*it["relevant"]}) / len(it["relevant"]) for it in queries]
    print(f"okf-recall recall@5 {statistics.mean(shares):.3f}; all gold pages for {shares.count(1)} of {len(shares)}")


def beside_search(_: Path) -> None:
    for question in ("liquid clustering", "Who can grant privileges on a registered model in Unity Catalog?"):
        commands = [f"okf-{tool} {shlex.quote(question)} ." for tool in ("recall", "search")]
        own, search = medians(commands, data("a wiki"), 15)
        print(f"{own:.3f} s, {own / search:.2f} x okf-search: {question}")


def growth(scratch: Path) -> None:
    rng, ask, measured = random.Random(1), "okf-recall 'how is liquid clustering turned on' wiki", []
    for count in (500, 5000):
        project = scratch / str(count)
        (project / "sources").mkdir(parents=True)
        for number in range(count):
            paragraphs = (f"{generate.sentence(rng)} {generate.sentence(rng)}" for _ in range(20))
            (project / f"sources/{number}.md").write_text(f"# Note {number}\n\n" + "\n\n".join(paragraphs))
        shell(f"mkdir wiki && echo 'root: true' >wiki/okf.yaml && {IMPORT}", project)
        warm = f"env OKF_NO_INDEX= OKF_CACHE_DIR={scratch}/cache {ask}"
        measured.append([*medians([ask, warm], project, 5), peak_mib(ask, project)])
    for name, small, large in zip(("seconds", "seconds, warm", "MiB"), *measured, strict=True):
        print(f"{name:14} {small:7.3f} at 500 sources, {large:7.3f} at 5,000: {large / small:.1f} times")

    pages = int(os.environ.get("PAGES", "100000"))
    root, edit = cache.prepare(scratch, pages), f"echo >> {generate.page_id(pages // 2)}.md"
    taken, git = medians(["okf-recall 'how is liquid clustering turned on' .", "git status"], root, 7, edit)
    print(f"{pages} pages, warm: {taken:.3f} s, {taken / git:.2f} x git status")
