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
    record, records = compact(case["context"]) + "\n", FOLDER / "records.json"
    ours: list[str | Path] = [flowexpr, "--dialect", case["dialect"]]
    if case["mode"] in ("template", "text"):
        template, count = FOLDER / "template.json", 1
        template.write_text(compact(case["source"]), encoding="utf-8")
        ours += ["render", template, "--context", records]
    else:
        count = max(1, LINES_BYTES // len(record))
        ours += ["eval", case[case["dialect"]], *["--condition"] * (case["mode"] == "condition")]
        ours += [*["--fuel=1000000"] * (case["dialect"] == "algal"), "--lines", records]
    records.write_text(record * count, encoding="utf-8")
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
            found.setdefault(name, [each, json.JSONDecoder().raw_decode(run.stdout)[0]])
            found[name][0] = min(found[name][0], each)
    return found
