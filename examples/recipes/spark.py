"""Runs a filter over a wiki with Spark's `pipe`, and prints the records in the order of their pages.

    okf-ls /shared/wiki | python spark.py 'okf-pairs' | okf-flag -w

Every executor needs the tools and the wiki at the same paths as here. The filter gets this
shell's PATH, HOME and OKF_ variables, and no keys. Without a cluster configured, Spark runs
on the cores of this machine.
"""

import os
import shlex
import sys

from pyspark import SparkConf, SparkContext

PAGES_IN_A_TASK = 2000


def main(pipeline: str) -> None:
    pages = [line.rstrip("\n") for line in sys.stdin]
    # `pipe` starts its command with no environment but the one given.
    variables = {name: it for name, it in os.environ.items() if name in ("PATH", "HOME") or name.startswith("OKF_")}
    settings = SparkConf().setAppName("okf").set("spark.ui.enabled", "false")
    with SparkContext(conf=settings) as spark:
        tasks = max(spark.defaultParallelism, len(pages) // PAGES_IN_A_TASK)
        command = shlex.join(["bash", "-o", "pipefail", "-c", pipeline])
        records = spark.parallelize(pages, tasks).pipe(command, variables, checkCode=True)
        for record in records.toLocalIterator():
            print(record)


if __name__ == "__main__":
    main(sys.argv[1])
