"""The Python package beside its peers, on dicts, and its memory over ten million evaluations."""

import json
from collections.abc import Iterator
from pathlib import Path

from .. import data, tools
from ..report import Budget, Comparison, Row

ENVIRONMENT = tools.WORK / "python"


def run(words: list[str]) -> Iterator[Row]:
    data.write_contexts()
    tools.output_of("python3", "-m", "venv", ENVIRONMENT)
    python = ENVIRONMENT / "bin/python"
    install: list[str | Path] = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    tools.output_of(*install, "--requirement", tools.BENCH / "python/requirements.txt")
    tools.output_of(*install, "--force-reinstall", tools.BENCH.parent)
    for line in tools.output_of(python, tools.BENCH / "python/measure.py", data.FOLDER, *words).splitlines():
        row = json.loads(line)
        yield Comparison(**row) if "peers" in row else Budget(**row)
