"""`okf-code` beside Python's own parser and universal-ctags."""

import ast
import collections
import os
import shutil
import sysconfig
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

from measure import data, medians, parse, shell

Symbol = tuple[str, str, int, int]
# The kinds of universal-ctags that are symbols to us.
KINDS = "function method class struct union enum interface typedef type func alias annotation methodSpec talias"


def defined(node: ast.AST, path: str, outer: str = "") -> Iterator[Symbol]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield path, outer + child.name, child.lineno, child.end_lineno or 0
            if isinstance(child, ast.ClassDef):
                yield from defined(child, path, f"{outer}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from defined(child, path, outer)


def copy_library(scratch: Path) -> Path:
    """The standard library of the Python that runs this."""
    root = scratch / "lib"
    shutil.copytree(sysconfig.get_path("stdlib"), root, ignore=shutil.ignore_patterns("site-packages", "__pycache__"))
    return root


def library(scratch: Path) -> None:
    root = copy_library(scratch)
    warnings.simplefilter("ignore")
    right: set[Symbol] = set()
    parsed = set()
    for file in root.rglob("*.py"):
        try:
            right.update(defined(ast.parse(file.read_bytes()), str(file.relative_to(root))))
            parsed.add(str(file.relative_to(root)))
        except (SyntaxError, ValueError):
            continue
    records = parse(shell("okf-code . 2>/dev/null || true", root))
    records = [it for it in records if it.get("sort") in ("class", "function", "method")]
    ours = {(it["path"], it["name"], *it["lines"]) for it in records if it["path"] in parsed}
    print(f"{len(right & ours)} of the {len(right)} definitions in {len(parsed)} files, and {len(ours - right)} others")
    for name, differing in (("missed", right - ours), ("others", ours - right)):
        print(f"{name}: {dict(collections.Counter(path for path, *_ in differing))}")

    os.environ.update(OKF_NO_INDEX="", OKF_CACHE_DIR=str(scratch / "cache"))
    time.sleep(1)
    first, ctags = medians(["okf-code .", f"ctags -R -f {scratch}/tags ."], root, 3, f"rm -rf {scratch}/cache")
    [warm] = medians(["okf-code ."], root, 7, "echo >> argparse.py")
    print(
        f"okf-code {first:.2f} s, {first / ctags:.1f} x ctags; warm, with one file changed, {warm / first:.3f} of that"
    )


def ctags(_: Path) -> None:
    """Definitions are compared by their file and their own name."""
    root = data("a package of code")
    records = [it for it in parse(shell("okf-code . 2>/dev/null", root)) if it["kind"] == "symbol"]
    ours = {(it["path"], it["name"].rsplit(".", 1)[-1].replace(" ", "")): it["sort"] for it in records}
    read = {path for path, _ in ours}
    tags = [it for it in parse(shell("ctags -R --output-format=json -f - . 2>/dev/null", root)) if it["path"] in read]
    theirs = {(it["path"], it["name"].replace(" ", "")): it["kind"] for it in tags}
    wanted = {key for key, kind in theirs.items() if kind in KINDS.split() and "__anon" not in key[1]}
    print(f"we have {len(wanted & set(ours))} of the {len(wanted)} types and functions that ctags finds")
    for name, keys, kinds in (("ctags", wanted - set(ours), theirs), ("okf-code", set(ours) - set(theirs), ours)):
        print(
            f"only {name}: {dict(collections.Counter(kinds[key] for key in keys))}", sorted(keys)[:: len(keys) // 6 + 1]
        )
