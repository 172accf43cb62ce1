"""The writer's loop with a scripted writer: what its briefs show, how a task grows, and how agents share the work."""

import collections
import concurrent.futures
import os
import random
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import generate
from measure import data, parse, shell
from recall import PROJECTS, cited_by

MINUTES = Path(__file__).parent.parent / "minutes"
NEXT = "okf-todo --for writer --limit 1 wiki | okf-brief"
SUBJECTS = 40

# From a brief to its reply.
Writer = Callable[[str], str]


def start(project: Path) -> Path:
    """A new project, with the cache on as it is for users."""
    os.environ.update(OKF_NO_INDEX="", OKF_CACHE_DIR=str(project.parent / "cache"))
    shell(f"okf-init {project.name} 2>/dev/null", project.parent)
    return project


def do_task(project: Path, write: Writer, actor: str = "script/1") -> str | None:
    """What the guide says to do once. Gives the findings that refused the reply, or None if there was no task."""

    def run(script: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        env = os.environ | {"OKF_ACTOR": actor}
        command = ["bash", "-c", script]
        return subprocess.run(command, cwd=project, env=env, input=stdin, capture_output=True, text=True, check=False)

    brief = run(NEXT)
    if not brief.stdout or "has this task already" in brief.stderr:
        return None
    done = run(f"okf-submit --root wiki --task {brief.stdout.split()[2]} -w", write(brief.stdout))
    return done.stdout + done.stderr if done.returncode else ""


def letters(text: str) -> str:
    return re.sub(r"\]\([^)]*\)|\^\[[^]]*\]|[\W_]", "", text)


def overtaken(scratch: Path) -> None:
    """The replies only add, so each old statement still stands when the minutes that overtake it are briefed."""
    given, project = Path(os.environ.get("DATA") or MINUTES), start(scratch / "club")
    briefs = {}
    for source in sorted((given / "sources").iterdir()):
        shutil.copy(source, project / "sources")
        briefs[source.name] = brief = shell("okf-todo --op read --limit 1 wiki | okf-brief", project)
        submit = f"okf-submit --root wiki --task {brief.split()[2]} -w 2>/dev/null"
        shell(submit, project, (given / "replies" / source.name).read_text())
    changes = parse((given / "changes.jsonl").read_text())
    for kind in ("update", "conflict"):
        own = [it for it in changes if it["kind"] == kind]
        missed = [it for it in own if letters(it["old"]) not in letters(briefs[it["source"]])]
        print(f"{kind}: {len(own) - len(missed)} of {len(own)} old statements stand in the brief")
        print("".join(f"  not shown: {it['old']}\n" for it in missed), end="")
    sources = sum(it.stat().st_size for it in (given / "sources").iterdir())
    print(f"the briefs are {sum(len(it.encode()) for it in briefs.values()) / sources:.1f} times the sources")


def add_note(project: Path, number: int, rng: random.Random) -> None:
    lines = (f"{generate.sentence(rng)} {generate.sentence(rng).lower()} at stall {number}." for _ in range(6))
    (project / f"sources/{number:05}.md").write_text(f"# Note {number}\n\n" + "\n\n".join(lines) + "\n")


def add_subjects(project: Path) -> None:
    pages = (f"=== subjects/s{it}\n---\ndescription: A subject.\n---\nIt is a subject.\n\n" for it in range(SUBJECTS))
    shell("okf-submit --root wiki -w", project, "".join(pages))


def write_notes(brief: str) -> str:
    """For each source, a page of its own, and a sentence on a page that others add to as well."""
    reply = ""
    for name, shown in re.findall(r"# Source `(\d+)\.md`.*?```\n(.*?)```", brief, re.DOTALL):
        *own, last = [f"{text}^[{name}.md:{line}]" for line, text in re.findall(r"^(\d+) (\w.*)", shown, re.MULTILINE)]
        reply += f"=== notes/n{name}\n---\ndescription: One stall.\n---\n{' '.join(own)}\n\n"
        reply += f"=== subjects/s{int(name) % SUBJECTS}#Stall {name}\n{last}\n\n"
    return reply or "=== !decline nothing to write"


def write_row(brief: str) -> str:
    line, item, price = re.findall(r"^(\d+) (\d+),\w+,(\d+)", brief, re.MULTILINE)[0]
    return f"=== items/i{item}\n---\ndescription: One item.\n---\nItem {item} costs {price}.^[stock.csv:{line}]\n"


def timed_tasks(projects: list[Path], write: Writer, prepare: Callable[[Path, int], None]) -> list[float]:
    """The median time of one whole task in each project. They take turns, and the first two turns warm up."""
    times: list[list[float]] = [[] for _ in projects]
    for turn in range(11):
        for project, taken in zip(projects, times, strict=True):
            prepare(project, turn)
            time.sleep(0.2)
            started = time.perf_counter()
            if (findings := do_task(project, write)) != "":
                raise SystemExit(f"the task failed: {findings}")
            taken.append(time.perf_counter() - started)
    return [statistics.median(it[2:]) for it in times]


def many_sources(scratch: Path) -> None:
    rng, projects = random.Random(1), []
    for count in (200, 2000):
        projects.append(project := start(scratch / f"of-{count}"))
        add_subjects(project)
        for number in range(count):
            add_note(project, number, rng)
        while do_task(project, write_notes) == "":
            pass
    small, large = timed_tasks(projects, write_notes, lambda project, turn: add_note(project, 9000 + turn, rng))
    print(f"one task after 200 sources {small:.2f} s, after 2,000 {large:.2f} s: {large / small:.2f} x")


def moved_sources(scratch: Path) -> None:
    """The folder of sources that have all been read goes back and forth, and the import follows it."""
    rng, project = random.Random(1), start(scratch / "moved")
    add_subjects(project)
    for number in range(2000):
        add_note(project, number, rng)
    shell("make import index", project)
    while do_task(project, write_notes) == "":
        pass
    shell("mkdir sources/0 && mv sources/*.md sources/0 && make import", project)

    def timed(script: str) -> float:
        os.sync()
        started = time.perf_counter()
        shell(script, project)
        return time.perf_counter() - started

    times = []
    for turn in range(7):
        claims = timed("okf-claims wiki >/dev/null")
        (project / f"sources/{turn}").rename(project / f"sources/{turn + 1}")
        unfollowed = timed("okf-claims wiki >/dev/null")
        times.append((claims, unfollowed, timed("make import")))
        shell("okf-todo --op read,repair --fail wiki", project)
    claims, unfollowed, followed = map(statistics.median, zip(*times, strict=True))
    print(f"okf-claims {claims:.2f} s, and {unfollowed:.2f} s after the move: {unfollowed / claims:.1f} x")
    print(f"the import that follows 2,000 moved sources {followed:.2f} s: {followed / claims:.1f} x")


def long_table(scratch: Path) -> None:
    rng, projects = random.Random(1), []
    for count in (10_000, 100_000):
        projects.append(project := start(scratch / f"of-{count}"))
        rows = (
            f"{it},{rng.choice(generate.WORDS)},{rng.randrange(9999)},2031-06-{it % 28 + 1:02}\n" for it in range(count)
        )
        (project / "sources/stock.csv").write_text("item,name,price,counted\n" + "".join(rows))
    small, large = timed_tasks(projects, write_row, lambda *_: None)
    print(f"one task of 10,000 rows {small:.2f} s, of 100,000 {large:.2f} s: {large / small:.2f} x")


def four_agents(scratch: Path) -> None:
    rng, project = random.Random(1), start(scratch / "shared")
    add_subjects(project)
    for number in range(400):
        add_note(project, number, rng)

    def agent(number: int) -> list[str]:
        return list(iter(lambda: do_task(project, write_notes, f"agent-{number}/1"), None))

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        replies = [it for own in pool.map(agent, range(4)) for it in own]
    outdated = sum("task-outdated" in it for it in replies)
    left = len(parse(shell("okf-todo --op read wiki", project)))
    print(f"four agents: {outdated} of {len(replies)} replies refused as outdated, and {left} sources left to read")


def tasks(scratch: Path) -> None:
    for measure in (many_sources, long_table, four_agents):
        measure(scratch)


def kept(_: Path) -> None:
    """How much of what is asked later the pages have kept."""
    for project in sorted(it.parent for it in data(PROJECTS).glob("*/wiki")):
        claims = parse(shell("okf-claims --where '.author != \"import\"' wiki", project))
        cited = {line for claim in claims for line in cited_by(claim)}
        asked = parse((project / "questions.jsonl").read_text())
        counts = collections.Counter({(it["path"], it["line"]) for it in one["gold"]} <= cited for one in asked)
        print(
            f"{project.name}: {len(claims)} claims cite all gold lines of {counts[True] / len(asked):.1%} of questions"
        )
