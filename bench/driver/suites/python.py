"""The Python package beside its peers, on dicts, and its memory over ten million evaluations."""

from collections.abc import Iterator
from pathlib import Path

from .. import data, tools
from ..report import Row, parse

ENVIRONMENT = tools.WORK / "python"


def run(words: list[str]) -> Iterator[Row]:
    data.write_contexts()
    tools.output_of("python3", "-m", "venv", ENVIRONMENT)
    python = ENVIRONMENT / "bin/python"
    install: list[str | Path] = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    tools.output_of(*install, "--requirement", tools.BENCH / "python/requirements.txt")
    tools.output_of(*install, "--force-reinstall", tools.BENCH.parent)
    yield from map(parse, tools.output_of(python, tools.BENCH / "python/measure.py", data.FOLDER, *words).splitlines())
