"""How good the rankings, the shards and a model's judgement are, on labelled data."""

import collections
import math
import os
import shutil
from pathlib import Path

from measure import Record, data, parse, shell, unparse

SCIFACT = "a folder with wiki/, and a queries.jsonl of {query, relevant}"
FM2 = "a folder with wiki/notes/, and an answers.jsonl of {id, refuted_by: [{id, line}]}"


def modes() -> list[str]:
    return ["", "--semantic"] if os.environ.get("OKF_EMBED_MODEL") else [""]


def hits(folder: Path, flags: str, queries: list[str]) -> dict[str, list[Record]]:
    found = collections.defaultdict(list)
    for hit in parse(shell(f"okf-search --queries - {flags} .", folder, "\n".join(dict.fromkeys(queries)))):
        found[hit["query"]].append(hit)
    return found


def gain(is_relevant: list[bool]) -> float:
    return sum(relevant / math.log2(rank + 2) for rank, relevant in enumerate(is_relevant[:10]))


def search(_: Path) -> None:
    queries = parse((data(SCIFACT) / "queries.jsonl").read_text())
    for mode in [*modes(), "--hops 1"]:
        found = hits(data(SCIFACT) / "wiki", mode, [it["query"] for it in queries])
        scores = [
            gain([hit["id"] in it["relevant"] for hit in found[it["query"].strip()]])
            / gain([True] * len(it["relevant"]))
            for it in queries
        ]
        recalls = [
            sum(hit["id"] in it["relevant"] for hit in found[it["query"].strip()][:5]) / len(it["relevant"])
            for it in queries
        ]
        ndcg, recall = sum(scores) / len(queries), sum(recalls) / len(queries)
        print(f"okf-search {mode:<10} nDCG@10 {ndcg:.3f}, recall@5 {recall:.3f} over {len(queries)} queries")


def titles(_: Path) -> None:
    names = [page["title"] for page in parse(shell("okf-front .", data("a wiki")))]
    found = hits(data("a wiki"), "-k 1", names)
    right = sum([hit["title"] for hit in found[name]] == [name] for name in names)
    print(f"a page of that title comes first for {right} of {len(names)} titles: {right / len(names):.1%}")


def shards(scratch: Path) -> None:
    root = Path(shutil.copytree(data("a wiki"), scratch / "wiki"))
    shell("okf-index --budget 2000 -w .", root)
    listed = collections.defaultdict(set)
    for link in parse(shell("okf-ls --all --where '.id | endswith(\"index\")' . | okf-links", root)):
        listed[link["id"]].add(link["target"])
    hops, frontier = {"index": 0}, ["index"]
    for page in frontier:
        for target in listed[page] - set(hops):
            hops[target] = hops[page] + 1
            frontier.append(target)
    depths = collections.Counter(hops.get(page["id"]) for page in parse(shell("okf-ls .", root)))
    sizes = [path.stat().st_size for path in root.rglob("index.md")]
    print(f"{len(sizes)} indexes, the largest of {max(sizes)} bytes; concepts by hops from the root: {dict(depths)}")
    print(f"a second run changes {len(parse(shell('okf-index .', root)))} of them")


def refutations() -> dict[str, set[tuple[str, int]]]:
    answers = parse((data(FM2) / "answers.jsonl").read_text())
    return {it["id"]: {(side["id"], side["line"]) for side in it["refuted_by"]} for it in answers}


def candidates(mode: str) -> list[Record]:
    """The pairs for all notes, each with whether the labels say that it refutes its note."""
    labels, found = refutations(), parse(shell(f"okf-pairs -k 10 {mode} wiki/notes", data(FM2)))
    return [it | {"refutes": (it["other"]["id"], it["other"]["line"]) in labels[it["id"]]} for it in found]


def pairs(_: Path) -> None:
    for mode in modes():
        refuted, notes = len({it["id"] for it in candidates(mode) if it["refutes"]}), len(refutations())
        print(f"okf-pairs -k 10 {mode:<10} refutes {refuted} of {notes} notes: {refuted / notes:.1%}")


def judge(scratch: Path) -> None:
    """Asks OKF_MODEL about PAIRS refuting pairs, and as many about another subject, which are taken not to conflict."""
    found, most, labels = candidates(""), int(os.environ.get("PAIRS", "100")), refutations()
    unrelated = [it for it in found if all(it["other"]["id"] != page for page, _ in labels[it["id"]])]
    unrelated = [it for it in unrelated if not it["other"]["id"].startswith("notes/")]
    for label, chosen in [("refuting", [it for it in found if it["refutes"]]), ("unrelated", unrelated)]:
        sample = list({it["id"]: it for it in chosen}.values())[:most]
        judged = parse(shell("okf-llm judge || true", scratch, unparse(sample)))
        verdicts = collections.Counter(it.get("answer", {}).get("verdict", "failed") for it in judged)
        flagged = verdicts.total() - verdicts["none"] - verdicts["failed"]
        print(f"{label:<10} flagged {flagged} of {len(sample)}: {dict(verdicts)}")
