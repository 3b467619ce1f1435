"""A case through the command line and through jq: on JSON Lines, or once if it is a template."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

from . import tools
from .cases import compact

LINES_BYTES = 500_000
ROUNDS = 3
FOLDER = tools.WORK / "commands"


def outcomes(flowexpr: Path, jq: Path, case: dict[str, Any]) -> dict[str, Any]:
    FOLDER.mkdir(exist_ok=True)
    contexts, records = case["contexts"], FOLDER / "records.json"
    lines = "\n".join(contexts) + "\n"
    ours: list[str | Path] = [flowexpr, "--dialect", case["dialect"]]
    if case["mode"] in ("template", "text"):
        template, count, lines = FOLDER / "template.json", 1, contexts[0]
        template.write_text(compact(case["source"]), encoding="utf-8")
        ours += ["render", template, "--context", records]
    else:
        repeats = max(1, LINES_BYTES // len(lines))
        count, lines = repeats * len(contexts), lines * repeats
        ours += ["eval", case[case["dialect"]], *["--condition"] * (case["mode"] == "condition")]
        ours += [*["--fuel=1000000"] * (case["dialect"] == "algal"), "--lines", records]
    records.write_text(lines, encoding="utf-8")
    commands = {"flowexpr": ours}
    if "jq" in case and "jq" not in case["resting"]:
        commands["jq"] = [jq, "-c", case["jq"], records]
    found: dict[str, Any] = {}
    for name, command in list(commands.items()) * ROUNDS:
        start = time.perf_counter_ns()
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        each = (time.perf_counter_ns() - start) / count
        if run.returncode:
            found[name] = run.stderr
        else:
            printed = [run.stdout] if count == 1 else run.stdout.splitlines()[: len(contexts)]
            found.setdefault(name, [each, list(map(json.loads, printed))])
            found[name][0] = min(found[name][0], each)
    return found
