"""The recorded cases of every dialect, through the Python API on native objects."""

import dataclasses
import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import flowexpr
import pytest

FILES = sorted((Path(__file__).parents[3] / "crates/flowexpr-testkit/conformance").glob("*.jsonl"))


def same(want: Any, got: Any) -> bool:
    """JSON equality, in which 2 equals 2.0 but no bool equals a number."""
    if isinstance(want, bool) or isinstance(got, bool):
        return want is got
    if isinstance(want, dict):
        return isinstance(got, dict) and len(want) == len(got) and covers(want, got)
    if isinstance(want, list):
        return isinstance(got, list) and len(want) == len(got) and all(map(same, want, got))
    if {type(want), type(got)} == {int, float}:
        return float(want) == float(got)
    return bool(want == got)


def covers(want: dict[str, Any], got: dict[str, Any]) -> bool:
    return all(key in got and same(value, got[key]) for key, value in want.items())


def with_times_as_text(value: Any) -> Any:
    """The cases hold timestamps and durations in their JSON form."""
    if isinstance(value, dict):
        return {key: with_times_as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_times_as_text(item) for item in value]
    return flowexpr.evaluate("time | string", {"time": value}) if isinstance(value, datetime | timedelta) else value


def respond(case: dict[str, Any]) -> dict[str, Any]:
    source, dialect, mode, context = case["source"], case["dialect"], case["mode"], case.get("context", {})
    try:
        if not case.keys() & {"types", "returns", "fuel"}:
            flowexpr.evaluate(source, context, dialect, mode)
        program = flowexpr.compile(source, dialect, mode, case.get("types"), case.get("returns"))
        value, fuel = program.run(context, case.get("fuel"))
    except flowexpr.Error as error:
        return {"error": vars(error), "fuel": error.fuel}
    return {"value": with_times_as_text(value), "fuel": fuel}


def passes(case: dict[str, Any]) -> bool:
    expect = case["expect"]
    if "findings" not in expect:
        response = respond(case)
        return covers(expect["error"], response.get("error", {})) if "error" in expect else covers(expect, response)
    findings = flowexpr.check(case["source"], case["dialect"])
    left = [dataclasses.asdict(finding) for finding in findings if finding.severity == "error"]
    for want in sorted(expect["findings"], key=len, reverse=True):
        found = next((finding for finding in left if covers(want, finding)), None)
        if found is None:
            return False
        left.remove(found)
    return not left


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_recorded_cases(path: Path) -> None:
    cases = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert cases
    assert [case["id"] for case in cases if not passes(case)] == []
