"""The programs that time a case from `cases/` beside every peer that can express it.

A runner reads a case as a line of JSON, in which `contexts` lists JSON texts. It goes through the contexts in turn, and
answers with a line that gives each engine either `[nanoseconds for one evaluation, the answer for each context]` or the
reason why it failed. It leaves out the peers that the case lists as `resting`. On the command line, a template is
rendered for the first context alone.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from . import commands, tools
from .cases import Case
from .report import Ranking
from .suites import python

Runner = Callable[[dict[str, Any]], dict[str, Any]]


def process(*command: str | Path) -> Runner:
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(case: dict[str, Any]) -> dict[str, Any]:
        assert child.stdin and child.stdout
        print(json.dumps(case), file=child.stdin, flush=True)
        return dict(json.loads(child.stdout.readline()))

    return ask


@cache
def rust() -> Runner:
    return process(tools.build(tools.BENCH, "breadth"))


@cache
def cpython() -> Runner:
    return process(python.interpreter(), tools.BENCH / "python/breadth.py")


@cache
def node() -> Runner:
    return process("node", tools.javascript() / "breadth.js")


@cache
def bun() -> Runner:
    return process(tools.BUN, tools.javascript() / "breadth.js")


@cache
def command_line() -> Runner:
    return partial(commands.outcomes, tools.flowexpr(), tools.jq())


def ranking(table: str, case: Case, runner: Runner, **settings: object) -> Ranking:
    """The time of each engine that gave the right answers. Why any other sits out goes to standard error."""
    times, answers = {}, case.answers()
    for name, outcome in runner(case.to_json() | {"resting": []} | settings).items():
        if not isinstance(outcome, list) or not outcome[1]:
            print(f"{case.name}: {name} failed: {outcome!r}"[:200], file=sys.stderr)
        elif wrong := [pair for pair in zip(outcome[1], answers, strict=False) if not case.accepts(*pair)]:
            print(f"{case.name}: {name} gave {wrong[0][0]!r}, not {wrong[0][1]!r}"[:200], file=sys.stderr)
        else:
            times[name] = outcome[0]
    if "flowexpr" not in times:
        sys.exit(f"bench/run: flowexpr got `{case.name}` wrong")
    return Ranking(table, case.name, times.pop("flowexpr"), times)
