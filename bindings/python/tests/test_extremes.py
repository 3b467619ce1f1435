"""The requests at and past every limit, on native objects, in a process of bounded time, memory and stack."""

import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import flowexpr

FOLDER = Path(__file__).parents[3] / "crates/flowexpr-testkit/extremes"
IS_FULL = "FULL_LIMITS" in os.environ


def extremes() -> Iterator[tuple[str, str]]:
    """Each outcome, and its request as the table has it."""
    for outcome, most, request in re.findall(r"(?m)^([\w-]+)@?(\d*) (.*)", (FOLDER / "table.txt").read_text("utf-8")):
        if most:
            yield "-", request.replace("«N", f"«{most}")
        yield outcome, request.replace("«N", f"«{int(most or 0) + 1}")


def repeat(match: re.Match[str]) -> str:
    count, text = int(match[1]), match[2]
    if not {"%", "§"} & set(text):
        return text * count
    return "".join(text.replace("%", str(at)).replace("§", str(at + 1)) for at in range(count))


def expand(written: str) -> Any:
    return json.loads(re.sub(r"«(\d+)×(.*?)»", repeat, re.sub("‹(.*?)›", "" if IS_FULL else r"\1", written)))


def failure(request: dict[str, Any]) -> str | None:
    """The error of a run in which every task gives 1. Without one, the report is taken, which may raise."""
    workflow = flowexpr.Workflow(request["source"], request["dialect"], limits=request.get("limits"))
    run = workflow.start(request.get("inputs"))
    while run.status == "running":
        tasks = run.take_ready()
        assert tasks, "a running run has no task"
        for task in tasks:
            if run.status == "running":
                run.finish(task.id, 1)
    error = run.error or run.report()["error"]
    return error["message"] if error else None


def refusal(request: dict[str, Any]) -> str | None:
    if request.get("mode") == "document":
        findings = flowexpr.check(request["source"], request["dialect"])
        return next((finding.message for finding in findings if finding.code == "limit"), None)
    context = request.pop("context", {})
    try:
        if request.get("mode") == "run":
            return failure(request)
        flowexpr.compile(**request).eval(context)
    except flowexpr.Error as error:
        return f"{error.kind} {error}"
    return None


def test_every_extreme_gets_a_result_or_its_refusal() -> None:
    subprocess.run([FOLDER / "confined", sys.executable, __file__], check=True)


def faults(thread: ThreadPoolExecutor) -> Iterator[str]:
    table = list(extremes())
    assert table
    for want, written in table:
        got = thread.submit(refusal, expand(written)).result()
        if not (got is None if want == "-" else want in (got or "")):
            yield f"{written}\n  want {want}\n  got  {got}"


if __name__ == "__main__":
    # Unoptimized code has far larger frames.
    threading.stack_size(512 << 10 if IS_FULL else 32 << 20)
    sys.exit("\n".join(faults(ThreadPoolExecutor(1))) or 0)
