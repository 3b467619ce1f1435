"""The examples in the manual and in docstrings."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import flowexpr
import pytest

DOCS = Path(__file__).parents[3] / "docs"


def test_the_manual(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(DOCS.parent)
    page = DOCS / "python.md"
    results = doctest.testfile(str(page), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_host_of_the_tutorial(tmp_path: Path) -> None:
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    (tmp_path / "triage.yaml").write_text(page.split("$ cat triage.yaml\n")[1].split("\n$ ")[0])
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    assert subprocess.check_output([sys.executable, "-c", blocks["python"]], cwd=tmp_path, text=True) == blocks["text"]


def test_the_docstring() -> None:
    results = doctest.testmod(flowexpr)
    assert results.attempted and not results.failed
