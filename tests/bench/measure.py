"""Running commands, and timing them side by side."""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Record = dict[str, Any]

COMMIT = (
    "git init -q && git add -A && git -c gc.auto=0 -c user.name=bench -c user.email=b@example.invalid commit -qm Save"
)


def shell(script: str, folder: Path, stdin: str = "") -> str:
    """What a script prints. Exit 1 is a gate's answer, and no failure."""
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", script],
        cwd=folder,
        input=stdin,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode > 1:
        sys.exit(f"failed: {script}")
    return done.stdout


def parse(lines: str) -> list[Record]:
    return [json.loads(line) for line in lines.split("\n") if line]


def unparse(records: Iterable[Record]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def data(what: str) -> Path:
    """The folder that the user named."""
    return Path(os.environ.get("DATA") or sys.exit(f"set DATA to {what}")).resolve()


def seconds(command: str, folder: Path) -> float:
    """The wall time of one command, with no shell around it."""
    null, started = subprocess.DEVNULL, time.perf_counter()
    done = subprocess.run(shlex.split(command), cwd=folder, stdin=null, stdout=null, stderr=null, check=False)
    if command.startswith("okf-") and not command.startswith("okf-parser") and done.returncode not in (0, 1):
        sys.exit(f"failed: {command}")
    return time.perf_counter() - started


def medians(commands: list[str], folder: Path, runs: int, reset: str = "") -> list[float]:
    """The commands take turns, so that a slow moment of the machine falls on all alike. The first turn warms up."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs + 1):
        for command, taken in zip(commands, times, strict=True):
            if reset:
                shell(reset, folder)
            taken.append(seconds(command, folder))
    return [statistics.median(taken[1:]) for taken in times]


def peak_mib(command: str, folder: Path) -> float:
    """Through GNU time, since a child of this process would be charged with this process's memory."""
    return int(shell(f"command time -qf %M {command} 2>&1 >/dev/null | tail -n 1", folder)) / 1024
