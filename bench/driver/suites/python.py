"""The Python package beside its peers, on dicts, and its memory over ten million evaluations."""

from collections.abc import Iterator
from pathlib import Path

from .. import data, tools
from ..report import Row, parse

ENVIRONMENT = tools.WORK / "python"


def interpreter() -> Path:
    """A Python that has the package and its peers."""
    tools.output_of("python3", "-m", "venv", ENVIRONMENT)
    python = ENVIRONMENT / "bin/python"
    install: list[str | Path] = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    tools.output_of(*install, "--requirement", tools.BENCH / "python/requirements.txt")
    tools.output_of(*install, "--force-reinstall", tools.BENCH.parent)
    return python


def run(words: list[str]) -> Iterator[Row]:
    data.write_contexts()
    printed = tools.output_of(interpreter(), tools.BENCH / "python/measure.py", data.FOLDER, *words)
    yield from map(parse, printed.splitlines())
