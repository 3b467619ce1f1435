"""The cases in `cases/` through Rust, Python, Node and the command line, beside the best peer that can express each.

A runner reads a case as a line of JSON, and answers with a line that gives each engine either `[nanoseconds, answer]`
or the reason why it failed. It leaves out the peers that the case lists as `resting`.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .. import commands, tools
from ..cases import SIZES, Case, cases
from ..chart import chart
from ..report import Budget, Ranking, Row, selected
from . import js, python

Runner = Callable[[dict[str, Any]], dict[str, Any]]

# A peer that is this slow on 1,000 elements is not tried on more: some take quadratic time.
SLOWEST_NS = 3_000_000
GROWTH_TABLE = "The largest growth of the time for an element, from 1,000 to 100,000"
_, MEDIUM, LARGE = SIZES


def process(*command: str | Path) -> Runner:
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(case: dict[str, Any]) -> dict[str, Any]:
        assert child.stdin and child.stdout
        print(json.dumps(case), file=child.stdin, flush=True)
        return dict(json.loads(child.stdout.readline()))

    return ask


def node() -> Runner:
    js.build()
    return process("node", js.FOLDER / "breadth.js")


RUNNERS: dict[str, Callable[[], Runner]] = {
    "Rust": lambda: process(tools.build(tools.BENCH, "breadth")),
    "Python": lambda: process(python.interpreter(), tools.BENCH / "python/breadth.py"),
    "Node": node,
    "Command line": lambda: partial(commands.outcomes, tools.flowexpr(), tools.jq()),
}


def run(words: list[str]) -> Iterator[Row]:
    ranked: list[Ranking] = []
    for interface, start in RUNNERS.items():
        rows = {(case.size, case.name): row for case, row in rankings(interface, start, words)}
        ranked += rows.values()
        yield from rows.values()
        growth = {
            name: row.ours / rows[MEDIUM, name].ours
            for (size, name), row in rows.items()
            if size == LARGE and (MEDIUM, name) in rows
        }
        for name in sorted(growth, key=growth.__getitem__)[-1:]:
            yield Budget(GROWTH_TABLE, f"{interface}: {name}", growth[name] * MEDIUM / LARGE, limit=10, unit="times")
    (tools.WORK / "breadth.svg").write_text(chart(ranked), encoding="utf-8")


def rankings(interface: str, start: Callable[[], Runner], words: list[str]) -> Iterator[tuple[Case, Ranking]]:
    runner, resting = None, dict[str, list[str]]()
    for size in [None, *SIZES]:
        table = f"{interface}, " + (f"functions of {size:,} elements" if size else "expressions")
        for case in cases(size):
            if not selected(words, table, case.name):
                continue
            runner = runner or start()
            times = right_times(case, runner(case.to_json() | {"resting": resting.get(case.name, [])}))
            ours = times.pop("flowexpr")
            if size == MEDIUM:
                slowest = min(SLOWEST_NS, 3 * min(times.values(), default=0))
                resting[case.name] = [name for name, time in times.items() if time > slowest]
            yield case, Ranking(table, case.name, ours, times)


def right_times(case: Case, outcomes: dict[str, Any]) -> dict[str, float]:
    """The time of each engine that gave the right answer. Why any other sits out goes to standard error."""
    times, answer = {}, case.answer()
    for name, outcome in outcomes.items():
        if isinstance(outcome, list) and case.accepts(outcome[1], answer):
            times[name] = outcome[0]
            continue
        reason = f"gave {outcome[1]!r}, not {answer!r}" if isinstance(outcome, list) else f"failed: {outcome!r}"
        print(f"{case.name}: {name} {reason}"[:200], file=sys.stderr)
    if "flowexpr" not in times:
        sys.exit(f"bench/run: flowexpr got `{case.name}` wrong")
    return times
