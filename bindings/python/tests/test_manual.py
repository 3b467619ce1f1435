"""The examples in the manual and in docstrings."""

import doctest
from pathlib import Path

import flowexpr


def test_the_manual() -> None:
    page = Path(__file__).parents[3] / "docs/python.md"
    results = doctest.testfile(str(page), module_relative=False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_docstring() -> None:
    results = doctest.testmod(flowexpr)
    assert results.attempted and not results.failed
