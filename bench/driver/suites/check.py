"""`flowexpr check` on a folder of many files, and how its time grows with the steps of one file, in every format."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .. import github_files, tools
from ..report import Budget, Comparison, Row, selected

FOLDER = "flowexpr check, 1,000 files of 50 steps"
GROWTH = "flowexpr check, time for 10,000 steps over that for 1,000"
LARGE = "flowexpr check, one file of 10,000 steps"
PEER = "check of a repository with 1,000 GitHub workflows"
RUNS = 7
# Linear growth is 10 and quadratic growth 100. The rest is room for caches that the larger file no longer fits.
MOST_GROWTH = 15


def flow(count: int) -> str:
    steps = (
        f"  - id: s{at}\n"
        f'    when: "{{{{ steps.s{at - 1}.output.score | default(0) > 0.5 and inputs.retries < 3 }}}}"\n'
        f'    with: {{prompt: "Rate {{{{ inputs.topic | upper }}}} again", tries: "{{{{ inputs.retries + 1 }}}}"}}\n'
        '    output: {type: object, properties: {score: "float"}, required: [score]}\n'
        for at in range(1, count)
    )
    return 'flow: 1\ninputs: {topic: "string", retries: "int"}\nsteps:\n  - id: s0\n' + "".join(steps)


def flow_needs(count: int) -> str:
    """Version 2. Two chains run side by side, and each step reads one that it needs only by way of many others."""
    steps = (
        f"  - id: s{at}\n"
        f"    needs: [s{at - 2}]\n"
        f"    when: steps.s{at - 2}.output.score | default(0) > 0.5\n"
        f'    with: {{before: "{{{{ steps.s{at // 4 * 2 + at % 2 if at > 3 else at - 2}.status }}}}"}}\n'
        "    retry: {max: 3, delay: 1s}\n"
        '    output: {type: object, properties: {score: "float"}, required: [score]}\n'
        for at in range(2, count)
    )
    return "flow: 2\nsteps:\n  - {id: s0, uses: start}\n  - {id: s1, needs: [], uses: start}\n" + "".join(steps)


def lemonade(count: int) -> str:
    def step(at: int) -> dict[str, object]:
        params = {"model": "${inputs.model}", "prompt": f"Beat ${{s{at - 1}.tps}}"}
        return {"id": f"s{at}", "op": "chat", "params": params, "branch": [{"when": "${s0.tps} > 9", "goto": "end"}]}

    steps = [{"id": "s0", "op": "system_info"}, *map(step, range(1, count - 1)), {"id": "end", "op": "unload"}]
    return json.dumps({"inputs": {"model": "small"}, "steps": steps})


def algal(count: int) -> str:
    def envelope(program: object) -> dict[str, object]:
        return {"contract": "algal.expr.v1", "program": program}

    def cell(at: int) -> dict[str, object]:
        output = {"kind": "json", "schema": {"type": "number"}}
        expr = envelope(["add", ["get", "x"], at])
        return {"id": f"c{at}", "kind": "expr", "inputs": {"x": "json"}, "expr": expr, "output": output}

    def edge(at: int) -> dict[str, object]:
        guard = {"expr": envelope(["gt", ["get", "value"], 0])}
        return {"from": {"cell": f"c{at - 1}", "port": "out"}, "to": {"cell": f"c{at}", "port": "x"}, "guard": guard}

    cells, edges = [*map(cell, range(count))], [*map(edge, range(1, count))]
    return json.dumps({"contract": "algal.organism.v1", "cells": cells, "edges": edges})


def lwir(count: int) -> str:
    def step(at: int) -> dict[str, object]:
        args = {"name": "{{ upper(input.name) }}", "score": f"{{{{ steps.s{at - 1}.output.score }}}}"} if at else {}
        return {
            "id": f"s{at}",
            "uses": "tool.call",
            "needs": [f"s{at - 1}"] if at else [],
            "with": {"tool": "rate", "args": args},
            "output": {"mode": "object", "schema": {"type": "object", "properties": {"score": {"type": "number"}}}},
        }

    header: dict[str, object] = {
        "apiVersion": "littleworkflow.dev/v0.1",
        "kind": "Workflow",
        "metadata": {"name": "rating"},
        "input": {"schema": True},
        "output": {"schema": True},
        "permissions": {"tools": ["rate"]},
    }
    return json.dumps(header | {"steps": [*map(step, range(count))]})


def pyconveyor(count: int) -> str:
    steps = (
        f"  - name: s{at}\n"
        "    type: transform\n"
        "    fn: tasks:rate\n"
        "    condition: len(ctx.body) > 10\n"
        f'    inputs: {{before: "{{{{ steps.s{at - 1} }}}}", topic: "{{{{ ctx.topic }}}}"}}\n'
        for at in range(1, count)
    )
    return "steps:\n  - {name: s0, type: transform, fn: 'tasks:start'}\n" + "".join(steps)


def github(count: int) -> str:
    """One job, in which each step reads the one before it."""
    steps = (
        f"      - id: s{at}\n"
        f"        if: steps.s{at - 1}.outputs.score > 0.5 && github.ref == 'refs/heads/main'\n"
        "        run: rate ${{ matrix.topic }} again\n"
        '        env: {TRIES: "${{ vars.RETRIES }}"}\n'
        for at in range(1, count)
    )
    job = "  rate:\n    runs-on: ubuntu-latest\n    strategy: {matrix: {topic: [a, b]}}\n    steps:\n"
    return f"on: push\njobs:\n{job}      - {{id: s0, run: start}}\n" + "".join(steps)


def github_needs(count: int) -> str:
    """A chain of jobs with one step each."""
    jobs = (
        f"  j{at}:\n"
        f"    needs: j{at - 1}\n"
        f"    if: needs.j{at - 1}.outputs.score > 0.5\n"
        "    runs-on: ubuntu-latest\n"
        '    outputs: {score: "${{ steps.rate.outputs.score }}"}\n'
        "    steps: [{id: rate, run: rate}]\n"
        for at in range(1, count)
    )
    first = "  j0: {runs-on: ubuntu-latest, outputs: {score: 1}, steps: [run: start]}\n"
    return "on: push\njobs:\n" + first + "".join(jobs)


FORMATS: list[tuple[Callable[[int], str], str]] = [
    (flow, "yaml"),
    (flow_needs, "yaml"),
    (lemonade, "json"),
    (algal, "json"),
    (lwir, "json"),
    (pyconveyor, "yaml"),
    (github, "yml"),
    (github_needs, "yml"),
]


def run(words: list[str]) -> Iterator[Row]:
    flowexpr = tools.flowexpr()
    for write, extension in FORMATS:
        name = write.__name__
        if selected(words, FOLDER, name):
            yield Budget(FOLDER, name, milliseconds(flowexpr, write(50), extension, 1_000), limit=1_000, unit="ms")
        if selected(words, GROWTH, name):
            small, large = (milliseconds(flowexpr, write(steps), extension, 1) for steps in (1_000, 10_000))
            yield Budget(LARGE, name, large, limit=1_000, unit="ms")
            yield Budget(GROWTH, name, large / small, limit=MOST_GROWTH, unit="ratio")
    if selected(words, PEER, "github"):
        yield beside_actionlint(flowexpr)


def beside_actionlint(flowexpr: Path) -> Comparison:
    """Both use all cores, and take turns. flowexpr also checks the repository's one action."""
    root = tools.WORK / "repository"
    shutil.rmtree(root, ignore_errors=True)
    github_files.write_repository(root, 1_000)
    command: list[str | Path] = [tools.from_conda_forge("actionlint"), "-shellcheck=", "-pyflakes="]

    def timed_actionlint() -> float:
        start = time.perf_counter()
        # A finding makes it exit with 1, which stops the run.
        subprocess.run(command, cwd=root, check=True)
        return (time.perf_counter() - start) * 1000

    rounds = [(timed_check(flowexpr, root, 1_001), timed_actionlint()) for _ in range(RUNS)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    return Comparison(PEER, "github", ours, {"actionlint": theirs}, target=3, unit="ms")


def milliseconds(flowexpr: Path, text: str, extension: str, copies: int) -> float:
    """The fastest of several checks of a folder that holds `text` so many times."""
    folder = tools.WORK / "check"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for copy in range(copies):
        (folder / f"{copy}.{extension}").write_text(text)
    return min(timed_check(flowexpr, folder, copies) for _ in range(RUNS))


def timed_check(flowexpr: Path, folder: Path, files: int) -> float:
    start = time.perf_counter()
    printed = tools.output_of(flowexpr, "check", folder)
    elapsed = time.perf_counter() - start
    if printed != f"Checked {files} file{'s' * (files > 1)}: no findings.\n":
        sys.exit(f"bench/run: flowexpr check {folder} printed {printed[:1000]!r}")
    return elapsed * 1000
