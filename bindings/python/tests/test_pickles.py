"""The pickles in `pickles/` were made by release 0.1.0, and must go on opening."""

import pickle
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import flowexpr
import pytest


def load(name: str) -> Any:
    return pickle.loads((Path(__file__).parent / "pickles" / f"{name}.pickle").read_bytes())


def test_a_program_keeps_its_options() -> None:
    program = load("template")
    assert program.eval({"name": "ada", "n": 1}) == {"text": "Hi Ada", "n": 2}
    with pytest.raises(flowexpr.EvaluationError, match=r"^a\.yaml:3: steps\[0\]"):
        program.eval({"name": "ada", "n": "one"})


def test_an_assertion_that_is_now_refused_keeps_its_old_meaning() -> None:
    with pytest.raises(flowexpr.CompileError, match="unevaluatedProperties"):
        flowexpr.compile("order", types={"order": {"unevaluatedProperties": False}})
    order = {"tags": [1], "unevaluatedProperties": 2, "other": 3}
    for program in (load("unsupported"), pickle.loads(pickle.dumps(load("unsupported")))):
        assert program.eval({"order": order}) == order
        # A property that only has the name of a keyword is still declared.
        with pytest.raises(flowexpr.EvaluationError):
            program.eval({"order": {"unevaluatedProperties": "two"}})


def test_contexts_errors_and_records_open() -> None:
    at = datetime(2027, 1, 4, tzinfo=timezone.utc)
    assert load("context").to_dict() == {"at": at, "wait": timedelta(seconds=90), "xs": [1, 2.5, None]}
    assert isinstance(load("error"), flowexpr.MissingError)
    assert load("error").span == (2, 3)
    assert load("explanation").summary == "false because `n` is 0"
    assert (load("finding").code, load("finding").line) == ("syntax", 2)
