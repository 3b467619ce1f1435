"""Lists and dicts that Python copies in bulk give what the engine gives when it reads each element."""

import copy
import json
from enum import Enum
from pathlib import Path
from typing import Any

import flowexpr
import pytest

CONTEXT: dict[str, Any] = {
    "xs": [3, "a", None, {"k": [1.5]}, True],
    "none": [],
    "m": {"b": 1, "a": {"c": 2}, "a key that is longer than most": None},
    "n": {"z": 0, "b": 9},
}

SOURCES = [
    "xs | reverse",
    "none | reverse",
    "xs | reverse | reverse",
    "xs | slice(1, -1)",
    "xs | slice(1) | slice(1, 3)",
    "xs | slice(4, 2)",
    "xs | slice(1) | reverse",
    "xs | reverse | slice(1, 3)",
    "xs | chunk(2)",
    "xs + xs",
    "xs + none",
    "xs + [{role: 'user', text: xs[1] + '!'}]",
    "[0] + xs + xs + (xs | slice(3))",
    "(xs + [7])[5]",
    "(xs + [7]) | length",
    "m | keys",
    "m | values",
    "m | keys | join(',')",
    "m | merge(n)",
    "m | merge({b: xs | reverse, y: 1})",
    "{y: 1, b: 2} | merge(m)",
    "m | merge(n) | merge(m) | keys",
    "(m | merge(n)).b",
    "(m | merge(n)) == (n | merge(m) | merge({b: 9}))",
    "m | merge({}) | to_json",
]


def outcome(program: flowexpr.Program, context: Any, fuel: int | None = None) -> tuple[str | None, int | None]:
    try:
        value, burned = program.run(context, fuel)
    except flowexpr.Error as error:
        return error.code, error.fuel
    return json.dumps(value), burned


@pytest.mark.parametrize("source", SOURCES)
def test_the_value_and_the_fuel_are_those_of_json_text(source: str) -> None:
    program, text = flowexpr.compile(source), json.dumps(CONTEXT)
    _, burned = program.run(text)
    for fuel in range(burned + 1):
        assert outcome(program, CONTEXT, fuel) == outcome(program, text, fuel)
    assert json.dumps(CONTEXT) == text


@pytest.mark.parametrize("source", ["xs | slice(0)", "xs + []", "m | merge({})"])
def test_the_result_is_a_new_object(source: str) -> None:
    result = flowexpr.evaluate(source, CONTEXT)
    assert result is not CONTEXT[source.split()[0]]
    assert result == CONTEXT[source.split()[0]]


def test_the_elements_stay_the_same_objects() -> None:
    path = Path("report.pdf")
    assert flowexpr.evaluate("files + ['b']", {"files": [path]})[0] is path
    assert flowexpr.evaluate("files | merge({b: 1})", {"files": {"a": path}})["a"] is path


@pytest.mark.parametrize("source", ["xs + [0]", "[xs[0]] + xs", "xs + xs + xs", "(xs + [0]) | reverse | slice(1)"])
@pytest.mark.parametrize("sequence", [list, tuple])
def test_joined_elements_stay_the_same_objects_in_any_sequence(source: str, sequence: type) -> None:
    path = Path("report.pdf")
    assert flowexpr.evaluate(source, {"xs": sequence([path])})[0] is path


def test_what_is_added_is_still_read() -> None:
    context = {"file": Path("report"), "files": [Path("a")]}
    assert flowexpr.evaluate("[file + '.pdf', (files + [file])[0] + '!']", context) == ["report.pdf", "a!"]


@pytest.mark.parametrize("source", ["xs + [1]", "xs | reverse", "m | keys", "m | values", "m | merge({y: 1})"])
def test_a_filter_cannot_change_what_was_built_before_it(source: str) -> None:
    context = copy.deepcopy(CONTEXT)

    def clear(_: int) -> None:
        context["xs"].clear()
        context["m"].clear()

    program = flowexpr.compile(f"[{source}, 0 | data.clear]", functions={"data.clear": clear})
    assert program.eval(context) == [flowexpr.evaluate(source, CONTEXT), None]


@pytest.mark.parametrize("source", ["m | merge(m)", "[0] + xs", "xs + pair"])
def test_a_result_that_just_fits_its_limit_is_given(source: str) -> None:
    context = {"m": {str(key): key for key in range(500)}, "xs": [0] * 1000, "pair": (1, 2)}
    program = flowexpr.compile(source, limits={"result_bytes": 34_000})
    assert program.eval(context) == program.eval(json.dumps(context))


def test_a_tuple_is_joined_to_a_list() -> None:
    assert flowexpr.evaluate("[a + b, b + a]", {"a": [1], "b": (2,)}) == [[1, 2], [2, 1]]


def test_keys_that_are_no_plain_strings_are_still_read() -> None:
    class Colour(str, Enum):
        RED = "red"

    assert [type(key) for key in flowexpr.evaluate("m | keys", {"m": {Colour.RED: 1}})] == [str]
    for source in ["m | keys", "m | merge({a: 1})"]:
        with pytest.raises(flowexpr.Error, match="not a valid string"):
            flowexpr.evaluate(source, {"m": {1: 2}})


def test_copies_count_against_the_size_of_a_result() -> None:
    for part in ["xs | slice(1)", "xs | reverse", "xs + [1]"]:
        program = flowexpr.compile(f"20 | range | map({part})", limits={"result_bytes": 100_000})
        with pytest.raises(flowexpr.Error, match="result_bytes"):
            program.eval({"xs": [0] * 1000})
