"""`flowexpr lsp` on a workflow of 2,000 lines in every format: the time from a keystroke to each answer."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .. import tools
from ..report import Budget, Row, selected
from .check import FORMATS, flow

LINES = 2_000
RUNS = 41
LIMIT = 20
# What the last line that has it is cut short after. The steps before it are then offered, or a cell's ports.
LEADS = {"flow": "{{ steps.", "lemonade": "Beat ${", "algal": '["add", ["get", "', "lwir": "{{ steps."}
LEADS |= {"flow_needs": "{{ steps.", "pyconveyor": "{{ steps.", "host": "{{ steps."}
LEADS |= {"github": "if: steps.", "github_needs": "if: needs."}
PROFILE = """[[formats]]
files = ["host.yaml"]
conditions = ["steps[*].when"]
templates = ["steps[*].with"]
step_ids = ["steps[*].id"]
"""


def host(count: int) -> str:
    return flow(count)


def run(words: list[str]) -> Iterator[Row]:
    flowexpr, folder = tools.flowexpr(), tools.WORK / "lsp"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "flowexpr.toml").write_text(PROFILE)
    for write, extension in [*FORMATS, (host, "yaml")]:
        name = write.__name__
        if selected(words, "flowexpr lsp", name):
            times = session(flowexpr, folder / f"{name}.{extension}", workflow(write, extension), LEADS[name])
            for what, figure in times.items():
                yield Budget(f"flowexpr lsp, 2,000 lines, {what}", name, figure, limit=LIMIT, unit="ms")


def workflow(write: Callable[[int], str], extension: str) -> str:
    """At least `LINES` lines. JSON has a line for each key of a step, which is denser than a formatter leaves it."""

    def text(steps: int) -> str:
        return laid_out(json.loads(write(steps)), 3) if extension == "json" else write(steps)

    return next(each for each in map(text, range(100, LINES, 5)) if each.count("\n") >= LINES)


def laid_out(value: Any, depth: int) -> str:
    if depth and isinstance(value, dict):
        return "{" + ",\n".join(f'"{key}": {laid_out(item, depth - 1)}' for key, item in value.items()) + "}"
    if depth and isinstance(value, list):
        return "[\n" + ",\n".join(laid_out(item, depth - 1) for item in value) + "]"
    return json.dumps(value)


def session(flowexpr: Path, path: Path, text: str, lead: str) -> dict[str, float]:
    """Median times. Completion is timed from the edit, so it includes the diagnostics that come first."""
    before, _, after = text.rpartition(lead)
    rest = after.partition("\n")[0]
    caret = {"line": before.count("\n"), "character": len(before.rpartition("\n")[2] + lead)}
    file = {"uri": path.as_uri(), "version": 1}
    times: dict[str, list[float]] = {"diagnostics": [], "completion": [], "completion in a line cut short": []}

    with subprocess.Popen([flowexpr, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def exchange(method: str, params: object, **request: int) -> tuple[Any, float]:
            assert server.stdin and server.stdout
            body, start = json.dumps({"method": method, "params": params} | request).encode(), time.perf_counter()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()
            length = int(server.stdout.readline().split()[1])
            reply = server.stdout.read(2 + length)
            elapsed = 1000 * (time.perf_counter() - start)
            return json.loads(reply), elapsed

        exchange("initialize", {"capabilities": {}}, id=0)
        exchange("textDocument/didOpen", {"textDocument": file | {"languageId": "", "text": text}})
        for _ in range(RUNS):
            for ending, what in [("", "completion in a line cut short"), (rest, "completion")]:
                change = {"range": {"start": caret, "end": caret | {"character": 1_000}}, "text": ending}
                found, checking = exchange("textDocument/didChange", {"textDocument": file, "contentChanges": [change]})
                offered, asking = exchange("textDocument/completion", {"textDocument": file, "position": caret}, id=1)
                if bool(found["params"]["diagnostics"]) == bool(ending) or not offered["result"]:
                    sys.exit(f"bench/run: flowexpr lsp answered {str((found, offered))[:1000]} for {path.name}")
                times[what].append(checking + asking)
            times["diagnostics"].append(checking)
    return {what: statistics.median(figures) for what, figures in times.items()}
