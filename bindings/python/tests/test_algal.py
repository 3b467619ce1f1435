"""algal's two requests, and its budgets."""

import json
from pathlib import Path
from typing import Any

import flowexpr
import pytest
from flowexpr import algal

CASES = Path(__file__).parents[3] / "crates/flowexpr-testkit/conformance/algal.jsonl"


def test_an_evaluate_request_agrees_with_the_recorded_cases() -> None:
    cases = [case for case in map(json.loads, CASES.read_bytes().splitlines()) if case["mode"] == "expr"]
    assert len(cases) > 1000
    for case in cases:
        request = {"program": case["source"], "env": case.get("context", {}), "fuel": case.get("fuel", 10_000)}
        expect = case["expect"]
        for text in (json.dumps(algal.evaluate(request)), algal.evaluate(json.dumps(request))):
            response = json.loads(text, parse_int=float)
            assert response["ok"] == ("error" not in expect), case["id"]
            assert response["fuel"] == expect.get("fuel", response["fuel"]), case["id"]
            if "value" in expect:
                assert response["value"] == json.loads(json.dumps(expect["value"]), parse_int=float), case["id"]
            elif "code" in expect.get("error", {}):
                assert response["err"]["code"] == expect["error"]["code"], case["id"]


def test_a_program_that_changes_between_requests_is_not_taken_for_the_cached_one() -> None:
    program: list[object] = ["eq", ["get", "n"], 1]
    assert algal.evaluate({"program": program, "env": {"n": 1}}) == {"ok": True, "value": True, "fuel": 9}
    program[2] = True
    assert algal.evaluate({"program": program, "env": {"n": 1}}) == {"ok": True, "value": False, "fuel": 9}
    assert algal.check({"program": program, "names": ["n"]}) == {"ok": True}
    unbound = {"code": "EXPR_PATH", "op": "get", "what": 'unbound name "n"'}
    assert algal.check({"program": program}) == {"ok": False, "err": unbound}
    assert algal.check('{"program": ["div", 1, 0]}') == '{"ok":true}'


def test_a_malformed_request_is_answered_and_burns_nothing() -> None:
    loop: list[object] = ["list"]
    loop.append(loop)
    requests: list[Any] = [None, {}, {"program": 1, "env": []}, {"program": loop}, {"program": float("nan")}]
    for request in requests:
        response = algal.evaluate(request)
        assert (response["ok"], response["fuel"]) == (False, 0)


@pytest.mark.parametrize("fuel", [-1, 0.5, float("nan"), "5", True, 1_000_001, 10**30])
def test_a_bad_budget_is_expr_bounds(fuel: Any) -> None:
    response = algal.evaluate({"program": 1, "fuel": fuel})
    assert response["ok"] is False
    assert (response["err"]["code"], response["fuel"]) == ("EXPR_BOUNDS", 0)
    with pytest.raises(flowexpr.Error) as caught:
        flowexpr.compile(1, "algal").run({}, fuel)
    error = caught.value
    assert (error.code, error.kind, error.phase, error.fuel) == ("EXPR_BOUNDS", "limit", "check", 0)


def test_a_bad_budget_is_a_misuse_in_other_dialects() -> None:
    with pytest.raises(ValueError, match="`fuel` must be a whole number"):
        flowexpr.compile("1").eval({}, -1)
