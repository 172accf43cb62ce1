"""Local models beside PyTorch, and how well they order a queue."""

import json
import os
import shutil
import time
from pathlib import Path

from measure import Record, data, parse, shell, unparse
from writer import MINUTES, letters, start

EMBEDDER = os.environ.get("EMBEDDER", "sentence-transformers/all-MiniLM-L6-v2")
JUDGE = os.environ.get("JUDGE", "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli")
CLAIMS = "a file of {claim, evidence, title, true}"


def ours(command: str, records: list[Record], scratch: Path) -> tuple[list[Record], float]:
    """The results, and the time that they take beyond loading the model, which a run on one record shows."""
    times = []
    for given in (records[:1], records[:1], records):
        started = time.perf_counter()
        printed = shell(f"okf-llm {command} --no-cache", scratch, unparse(given))
        times.append(time.perf_counter() - started)
    return parse(printed), times[2] - times[1]


def vectors(scratch: Path) -> None:
    from sentence_transformers import SentenceTransformer

    texts = [case["evidence"][0] for case in parse(data(CLAIMS).read_text())]
    model = SentenceTransformer(EMBEDDER, device="cpu")
    # It cuts a longer text off, where we embed all of it.
    window = model.max_seq_length or 0
    texts = [text for text in dict.fromkeys(texts) if len(model.tokenizer(text)["input_ids"]) <= window]
    texts = texts[: int(os.environ.get("TEXTS", "1000"))]
    model.encode(texts[:32])
    started = time.perf_counter()
    theirs = model.encode(texts, normalize_embeddings=True)
    their_time = time.perf_counter() - started
    found, our_time = ours(f"embed --model local:{EMBEDDER}", [{"text": text} for text in texts], scratch)
    cosine = min(float(vector @ it["answer"]) for vector, it in zip(theirs, found, strict=True))
    print(f"{len(texts)} texts: least cosine {cosine:.6f}; {our_time:.1f} s, PyTorch {their_time:.1f} s", end="")
    print(f": {their_time / our_time:.2f} of its speed")


def labels(scratch: Path) -> None:
    """PyTorch gets batches of pairs of like length, so that it pads little."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    cases = parse(data(CLAIMS).read_text())[: int(os.environ.get("PAIRS", "200"))]
    pairs = sorted(((case["evidence"][0], case["claim"]) for case in cases), key=lambda it: len(it[0] + it[1]))
    tokenizer = AutoTokenizer.from_pretrained(JUDGE)
    model = AutoModelForSequenceClassification.from_pretrained(JUDGE).float().eval()
    theirs, started = [], time.perf_counter()
    with torch.inference_mode():
        for at in range(0, len(pairs), 16):
            premises, hypotheses = zip(*pairs[at : at + 16], strict=True)
            scores = model(**tokenizer(list(premises), list(hypotheses), padding=True, return_tensors="pt")).logits
            theirs += [model.config.id2label[int(best)].lower() for best in scores.argmax(-1)]
    their_time = time.perf_counter() - started
    records = [{"statement": hypothesis, "other": {"statement": premise}} for premise, hypothesis in pairs]
    found, our_time = ours(f"judge --model local:{JUDGE}", records, scratch)
    agreed = sum(it["inference"] == label for it, label in zip(found, theirs, strict=True))
    print(f"{agreed} of {len(pairs)} labels agree; {our_time:.1f} s, PyTorch {their_time:.1f} s", end="")
    print(f": {their_time / our_time:.2f} of its speed")


def order(scratch: Path) -> None:
    """Adds the true claims to the false notes, and ranks every STEP-th note by its highest conflict."""
    root = Path(shutil.copytree(data("the fm2 folder") / "wiki", scratch / "wiki"))
    is_false = {f"notes/{path.stem}": True for path in sorted((root / "notes").glob("*.md")) if path.stem != "index"}
    for number, case in enumerate(parse(Path(os.environ["CLAIMS"]).read_text())):
        if case["true"]:
            (root / f"notes/{100_000 + number}.md").write_text(f"---\ntype: Note\n---\n\n{case['claim']}\n")
            is_false[f"notes/{100_000 + number}"] = False
    highest = dict.fromkeys(list(is_false)[:: int(os.environ.get("STEP", "1"))], -1.0)
    pipeline = f"okf-pairs --semantic --model local:{EMBEDDER} | okf-llm judge --model local:{JUDGE}"
    for pair in parse(shell(pipeline, scratch, "".join(f"wiki/{note}.md\n" for note in highest))):
        highest[pair["id"]] = max(highest[pair["id"]], pair["conflict"])
    quarter = sorted(highest, key=lambda note: -highest[note])[: len(highest) // 4]
    print(f"{sum(is_false[note] for note in quarter) / len(quarter):.1%} of the first {len(quarter)} notes are false")


def planted(scratch: Path) -> None:
    """What a first scan sends the writer, and the scan after one more page."""
    given = data("a folder with wiki/, an extra.md, and a planted.jsonl of {planted, original_page: FILE}")
    shutil.copytree(given / "wiki", scratch / "wiki")
    shell("okf-init . 2>/dev/null", scratch)
    plants, asked = parse((given / "planted.jsonl").read_text()), set()
    for scan in ("first", "next"):
        shell("make -s scan", scratch)
        tasks = parse(shell("okf-todo --op judge wiki | okf-brief --format json", scratch))
        questions = [it for task in tasks for it in task["questions"]]
        new = [it for it in questions if it["key"] not in asked]
        tokens = sum(task["tokens"] for task in tasks)
        print(f"{scan} scan: {len(new)} pairs in {tokens} tokens, with {sum(has(new, it) for it in plants)} plants")
        for task in tasks:
            verdicts = "".join(f"{at + 1} none: unread\n" for at in range(len(task["questions"])))
            shell("okf-submit -w 2>/dev/null", scratch, json.dumps(task | {"answer": f"=== !verdict\n{verdicts}"}))
        asked |= {it["key"] for it in questions}
        shutil.copy(given / "extra.md", scratch / "wiki")


def has(questions: list[Record], plant: Record) -> bool:
    """Whether the planted sentence is asked about beside a statement of the page that it contradicts."""
    sides = [(a, b) for it in questions for a, b in [(it["this"], it["other"]), (it["other"], it["this"])]]
    return any(letters(a[1]) in letters(plant["planted"]) and b[0] == plant["original_page"] for a, b in sides)


def asked(scratch: Path) -> None:
    """What one scan asks after a year of minutes, whose replies only add. A star marks a listed change."""
    given, project = Path(os.environ.get("DATA") or MINUTES), start(scratch / "club")
    for source in sorted((given / "sources").iterdir()):
        shutil.copy(source, project / "sources")
        task = shell("okf-todo --op read --limit 1 wiki | okf-brief", project).split()[2]
        reply = (given / "replies" / source.name).read_text()
        shell(f"okf-submit --root wiki --task {task} -w 2>/dev/null", project, reply)
    shell("make -s scan", project)
    changes = parse((given / "changes.jsonl").read_text())
    questions = [it for task in parse(shell("okf-todo --op judge wiki", project)) for it in task["questions"]]
    pairs = [(it["this"][1], it["other"][1]) for it in questions if it.get("other")]
    for pair in pairs:
        print("*" if any(is_change(pair, it) for it in changes) else " ", " | ".join(pair))
    listed = sum(any(is_change(pair, it) for it in changes) for pair in pairs)
    found = sum(any(is_change(pair, it) for pair in pairs) for it in changes)
    print(f"{len(pairs)} pairs asked, {listed} of them listed; {found} of {len(changes)} listed changes found")


def is_change(pair: tuple[str, str], change: Record) -> bool:
    """A listed side may be several statements, or a part of one."""

    def is_side(statement: str, side: str) -> bool:
        return letters(statement) in letters(change[side]) or letters(change[side]) in letters(statement)

    return any(is_side(old, "old") and is_side(new, "new") for old, new in (pair, pair[::-1]))
