"""Attestation of real queries: respelled, mutated, and timed beside sqlglot, whose tokenizer makes the variants."""

import collections
import logging
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Record, data, medians, parse, peak_mib, shell, unparse

KEYWORDS = {"SELECT", "FROM", "WHERE", "AND", "OR", "JOIN", "ON", "CASE", "WHEN", "THEN", "ELSE", "END", "WITH", "AS"}
SWAPS = {"=": "<>", ">": ">=", "<": "<=", ">=": ">", "<=": "<", "+": "-", "/": "*", "AND": "OR", "OR": "AND"}
JOINS = {"LEFT": "RIGHT", "INNER": "LEFT", "CROSS": "NATURAL"}


def tokens(query: Record) -> list[tuple[str, int, int]]:
    """The type and the span of each token."""
    import sqlglot

    return [(it.token_type.name, it.start, it.end + 1) for it in sqlglot.tokenize(query["sql"], read=query["runtime"])]


def respelled(query: Record) -> str:
    """With other white space, other comments, and keywords in the other case."""
    sql, pieces, copied = query["sql"], ["-- run by an agent\n"], 0
    for at, (_, start, end) in enumerate(tokens(query)):
        gap = ("\n\t", " /* note */ ", " ")[at % 3] if start > copied else ""
        word = sql[start:end]
        pieces += [gap, word.swapcase() if word.upper() in KEYWORDS else word]
        copied = end
    return "".join(pieces)


def mutations(query: Record) -> Iterator[tuple[str, str]]:
    """Every single change of a table, literal, operator, join or filter."""
    sql, before = query["sql"], ""
    for kind, start, end in tokens(query):
        word = sql[start:end]
        quote = word[-1:] if word[-1:] in "'\"`" else ""
        other = word[: len(word) - len(quote)] + "x" + quote
        is_table = before in ("FROM", "JOIN") and kind in ("VAR", "IDENTIFIER")
        for name, new in [
            ("table", other if is_table else None),
            ("literal", {"STRING": other, "NUMBER": f"1{word}"}.get(kind)),
            ("operator", SWAPS.get(word.upper())),
            ("join", JOINS.get(kind)),
            ("filter", f"{word} 1 = 0 AND" if kind in ("WHERE", "HAVING") else None),
        ]:
            if new:
                yield name, sql[:start] + new + sql[end:]
        before = kind


def run(number: int, executed: str) -> Record:
    return {"path": f"{number}.md", "receipt": {"job_id": "j", "executed_sql": executed, "result": 1}}


def sqlglot_seconds(queries: list[Record], executed: list[str]) -> float:
    import sqlglot

    logging.disable(logging.WARNING)
    started = time.perf_counter()
    for query, sql in zip(queries, executed, strict=True):
        _ = sqlglot.parse_one(query["sql"], read=query["runtime"]) == sqlglot.parse_one(sql, read=query["runtime"])
    return time.perf_counter() - started


def spider(scratch: Path) -> None:
    queries = parse((data("a folder with a queries.jsonl of {name, runtime, sql}") / "queries.jsonl").read_text())
    for number, query in enumerate(queries):
        front = f"type: Attested Computation\nruntime: {query['runtime']}\ncomputation: {number}.sql"
        (scratch / f"{number}.md").write_text(f"---\n{front}\n---\n")
        (scratch / f"{number}.sql").write_text(query["sql"])
    executed = [respelled(query) for query in queries]
    (scratch / "runs").write_text(unparse(run(number, sql) for number, sql in enumerate(executed)))
    verdicts = parse(shell("okf-attest runs", scratch))
    print(f"respelled: {sum(verdict['ok'] for verdict in verdicts)} of {len(queries)} attest")
    for query, verdict in zip(queries, verdicts, strict=True):
        if not verdict["ok"]:
            print(f"  {query['name']}: {verdict['reason']}")
    mutants = [run(number, sql) | {"change": kind} for number, it in enumerate(queries) for kind, sql in mutations(it)]
    verdicts = parse(shell("okf-attest --map '{change, ok}'", scratch, unparse(mutants)))
    kinds = dict(collections.Counter(verdict["change"] for verdict in verdicts))
    print(f"mutated: {sum(verdict['ok'] for verdict in verdicts)} of {len(verdicts)} attest {kinds}")
    [ours], theirs = (
        medians(["okf-attest runs"], scratch, 15),
        min(sqlglot_seconds(queries, executed) for _ in range(3)),
    )
    print(f"a second: okf-attest {len(queries) / ours:.0f}, sqlglot {len(queries) / theirs:.0f}: {theirs / ours:.1f} x")


def tables(scratch: Path) -> None:
    """The tables that each query reads, by `okf-links` and by the scopes of sqlglot."""
    import sqlglot
    from sqlglot import exp
    from sqlglot.optimizer.scope import traverse_scope

    logging.disable(logging.WARNING)
    queries = parse((data("the folder of Spider 2.0's queries.jsonl") / "queries.jsonl").read_text())
    for query in queries:
        (scratch / f"{query['name']}.sql").write_text(query["sql"])
        front = f"type: Attested Computation\nruntime: {query['runtime']}\ncomputation: {query['name']}.sql"
        (scratch / f"{query['name']}.md").write_text(f"---\n{front}\n---\n")
    ours = collections.defaultdict(set)
    for link in parse(shell("okf-links --where '.syntax == \"query\"' .", scratch)):
        ours[link["id"]].add(link["href"].replace('"', "").lower())
    same = with_names = 0
    for query in queries:
        statements = [it for it in sqlglot.parse(query["sql"], read=query["runtime"]) if it]
        sources = [it for tree in statements for scope in traverse_scope(tree) for it in scope.sources.values()]
        defined = {it.alias.lower() for tree in statements for it in tree.find_all(exp.CTE)}
        # sqlglot goes by the case of a WITH name, which these engines do not.
        named = {
            ".".join(part.name for part in it.parts).lower() for it in sources if isinstance(it, exp.Table) and it.name
        }
        theirs = named - {it for it in defined if it not in ours[query["name"]]}
        same += theirs == ours[query["name"]]
        with_names += bool((ours[query["name"]] - named) & defined)
        if theirs != ours[query["name"]]:
            print(
                query["name"], "only sqlglot:", theirs - ours[query["name"]], "only we:", ours[query["name"]] - theirs
            )
    print(f"{same} of {len(queries)} queries have the same tables; {with_names} have a WITH name among ours")


def catalogue(scratch: Path) -> None:
    """Made-up tables of twelve columns, each with a comment and a foreign key, spelled as pg_dump does."""
    taken = []
    for count in (1000, 10000):
        columns = ",\n".join(f"    column_{at} numeric(10,2) NOT NULL" for at in range(12))
        made = [
            f"CREATE TABLE public.t{at} (\n{columns}\n);\nCOMMENT ON TABLE public.t{at} IS 'Table {at}.';"
            for at in range(count)
        ]
        keys = [
            f"ALTER TABLE ONLY public.t{at} ADD FOREIGN KEY (column_1) REFERENCES public.t{at // 2};"
            for at in range(count)
        ]
        (scratch / "dump.sql").write_text("\n".join(made + keys))
        command, reset = "okf-schema --root wiki -w dump.sql", "rm -rf wiki; mkdir wiki"
        [first] = medians([command], scratch, 3, reset)
        [again] = medians([command], scratch, 3)
        shell(reset, scratch)
        taken.append((first, again, peak_mib(command, scratch)))
        print("{} tables: {:.2f} s, again {:.2f} s, {:.0f} MiB".format(count, *taken[-1]))
    print("ratios:", *(f"{large / small:.1f}" for small, large in zip(*taken, strict=True)))
