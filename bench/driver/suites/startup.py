"""What a shell script pays for one call of the command line: the time from starting the process to its exit."""

import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from .. import tools
from ..report import Budget, Row, selected

TABLE = "flowexpr eval '1 + 1' as a process"
RUNS = 300


def run(words: list[str]) -> Iterator[Row]:
    flowexpr = tools.flowexpr()
    times = [milliseconds(flowexpr) for _ in range(RUNS)]
    for name, figure in [("fastest", min(times)), ("median", statistics.median(times))]:
        if selected(words, TABLE, name):
            yield Budget(TABLE, name, figure, limit=3, unit="ms")


def milliseconds(flowexpr: Path) -> float:
    start = time.perf_counter()
    printed = tools.output_of(flowexpr, "eval", "1 + 1")
    elapsed = time.perf_counter() - start
    if printed != "2\n":
        sys.exit(f"bench/run: flowexpr eval '1 + 1' printed {printed!r}")
    return elapsed * 1000
